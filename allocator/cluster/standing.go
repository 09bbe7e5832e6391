package cluster

import "slices"

// A waiting application's standing says whether Hadoop counts its user as active on its account.
const (
	unheeded   = iota // it has opened no ask while its user had an activated application
	contending        // it has
	stranded          // it has, but Hadoop has since dropped the user's record
)

func (a *App) stands(standing uint64) bool { return a.standing.Load() == standing && a.Waiting() }

// Contending reports whether the application makes its user count as active.
func (a *App) Contending() bool { return a.stands(contending) }

// Strand ends an application's contending. None of its user's applications contends again until
// all that are stranded have stopped waiting. It is for the owner.
func (a *App) Strand() {
	if a.Contending() {
		a.standing.Swap(stranded)
		a.User.stranded.Swap(new(append(a.User.strandedApps(), a)))
		a.Touch()
	}
}

func (u *User) strandedApps() []*App {
	apps := u.stranded.Load()
	if apps == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(*apps), func(a *App) bool { return !a.stands(stranded) })
}

// updateStanding follows a change of asks. The application waited before it, or did not, and may
// have opened an ask in it.
func (a *App) updateStanding(waited, opened bool) {
	switch {
	case waited && a.standing.Load() != unheeded:
	case opened && int64(a.User.Activated.Load()) > 0:
		a.standing.Set(contending)
		if len(a.User.strandedApps()) > 0 {
			a.Strand()
		}
	default:
		a.standing.Set(unheeded)
	}
}
