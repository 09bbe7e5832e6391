package capacity

import "allocbench/allocator/cluster"

// Headroom follows AbstractLeafQueue.getHeadroom, in the application's own partition. Hadoop's user
// limit is that of its last attempt to serve the application; this is the present one.
func (v *view) Headroom(state *cluster.App) cluster.Resources {
	v.refresh()
	pv := v.byPartition[state.Partition]
	app := pv.tree.App(state)
	if app == nil || app.Own.user == nil {
		return cluster.Resources{}
	}
	room := pv.userLimit(app).Sub(app.Own.user.usage.Used())
	for q := app.Leaf; q.Above != nil; q = q.Above {
		room = room.Min(q.Own.Maximum.Sub(q.Own.usage.Used()))
	}
	room = room.Max(cluster.Resources{}).RoundDown(pv.config.Minimum)
	free := pv.Total.Sub(v.policy.cluster.Root().Usage[pv.partition].Used()).Max(cluster.Resources{})
	return pv.Enforced(pv.Smaller(free, room))
}
