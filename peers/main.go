// Command peers puts the same loads through our live allocator, YuniKorn core and a stock Hadoop
// ResourceManager, and prints their grants per second as Markdown tables. It is a module of its own,
// so that users of allocbench do not inherit YuniKorn's dependencies.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"allocbench/internal/doc"
	"allocbench/internal/input"
	"allocbench/internal/settings"
	"allocbench/peers/load"
	"allocbench/peers/yunikorn"
)

// The things that can be measured beside our allocator.
const (
	withYuniKorn = "yunikorn"
	withHadoop   = "hadoop"
	withCommit   = "commit"
)

type options struct {
	shapes  []load.Shape
	peers   []string
	timing  load.Timing
	jitTime time.Duration
	hadoop  settings.Version
}

func main() {
	yunikorn.ServeIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return
	}
	fmt.Fprintln(os.Stderr, "peers:", err)
	if input.IsError(err) {
		os.Exit(2)
	}
	os.Exit(1)
}

// run prints what was measured even if a peer failed.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parse(args, stderr)
	if err != nil {
		return err
	}
	c := &comparison{options: o, progress: stderr}
	err = c.measure(ctx)
	return errors.Join(err, doc.WriteMarkdown(stdout, c.report()...))
}

func parse(args []string, stderr io.Writer) (o options, err error) {
	var shapeNames []string
	for _, shape := range load.Shapes {
		shapeNames = append(shapeNames, shape.Name)
	}
	allPeers := []string{withYuniKorn, withHadoop, withCommit}
	flags := flag.NewFlagSet("peers", flag.ContinueOnError)
	flags.SetOutput(stderr)
	shapes := flags.String("shapes", strings.Join(shapeNames, ","), "the loads to measure")
	peers := flags.String("peers", strings.Join(allPeers, ","), "what to measure beside our allocator; hadoop needs Java and Maven")
	version := flags.String("hadoop", "3.4", "the ResourceManager's version")
	flags.DurationVar(&o.timing.Warmup, "warmup", time.Second, "time before each window")
	flags.DurationVar(&o.timing.Window, "window", 3*time.Second, "time that each peer is measured for on each shape")
	flags.DurationVar(&o.jitTime, "jit", 25*time.Second, "time under load that a new ResourceManager gets to compile itself")
	if err := flags.Parse(args); err != nil {
		return o, input.Errorf("%w", err)
	}
	if flags.NArg() > 0 || o.timing.Warmup < 0 || o.timing.Window < 10*time.Millisecond || o.jitTime < 0 {
		return o, input.Errorf("give only flags, no negative time, and a window of at least 10ms")
	}
	if o.hadoop, err = settings.ParseVersion(*version); err != nil {
		return o, input.Errorf("%w", err)
	}
	if o.peers, err = choose(*peers, allPeers); err != nil {
		return o, err
	}
	chosen, err := choose(*shapes, shapeNames)
	o.shapes = slices.DeleteFunc(slices.Clone(load.Shapes), func(s load.Shape) bool { return !slices.Contains(chosen, s.Name) })
	return o, err
}

func choose(list string, choices []string) ([]string, error) {
	chosen := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	for _, name := range chosen {
		if !slices.Contains(choices, name) {
			return nil, input.Errorf("%q is not one of %s", name, strings.Join(choices, ", "))
		}
	}
	return chosen, nil
}
