package e2e

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/test/cluster"
	"github.com/kwait/kwait/test/proxy"
)

// patience bounds every wait of a script. It is long since it only has to end a test that has failed already.
const patience = 2 * time.Minute

type command = func(ts *testscript.TestScript, negated bool, args []string)

var commands = map[string]command{
	"kwait":   program("kwait"),
	"kubectl": program("kubectl"),
	"helm":    program("helm"),
	"helm3":   program("helm3"),

	"exits":      usage("exits CODE PROGRAM [ARG...]", 2, exits),
	"eventually": usage("eventually PROGRAM [ARG...]", 1, eventually),
	"start":      usage("start JOB PROGRAM [ARG...]", 2, start),
	"await":      usage("await JOB REGEXP", 2, await),
	"running":    usage("running JOB", 1, running),
	"signal":     usage("signal JOB INT|TERM", 2, signal),
	"finish":     usage("finish JOB CODE", 2, finish),
	"account":    usage("account NAME [CLUSTERROLE...]", 1, account),
	"mutate":     usage("mutate PATCH", 1, mutate),
	"requests":   usage("requests MAX", 1, requests),
	"guide":      usage("guide PAGE TEXT", 2, guide),
	"watching":   usage("watching RESOURCE", 1, watching),
	"fault":      usage("fault STATUS|hang|hold RESOURCE... | no-streaming | clear", 1, fault),
	"install":    usage("install PROGRAM", 1, install),

	"second-cluster": usage("second-cluster", 0, secondCluster),
}

func usage(text string, minArgs int, run func(*testscript.TestScript, []string)) command {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("usage: %s", text)
		}
		run(ts, args)
	}
}

// program has no negated form, since "anything but 0" would let a usage error or a panic pass for a verdict.
func program(name string) command {
	return usage(fmt.Sprintf("%[1]s [ARG...], or exits CODE %[1]s [ARG...]", name), 0, func(ts *testscript.TestScript, args []string) {
		exits(ts, append([]string{"0", name}, args...))
	})
}

func exits(ts *testscript.TestScript, args []string) {
	checkExit(ts, ts.Exec(args[1], args[2:]...), args[0])
}

func checkExit(ts *testscript.TestScript, result error, want string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](result); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(result)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}

func eventually(ts *testscript.TestScript, args []string) {
	deadline := time.Now().Add(patience)
	for ts.Exec(args[0], args[1:]...) != nil {
		if time.Now().After(deadline) {
			ts.Fatalf("still failing after %s", patience)
		}
		time.Sleep(200 * time.Millisecond)
	}
}

func account(ts *testscript.TestScript, args []string) {
	s, ctx := scriptOf(ts), context.Background()
	user, err := s.cluster.Account(ctx, s.namespace, args[0])
	ts.Check(err)
	for _, role := range args[1:] {
		ts.Check(s.cluster.GrantRole(ctx, user, s.namespace, role))
	}
	ts.Check(cluster.WriteKubeconfig(ts.MkAbs(args[0]+".kubeconfig"), s.proxy.Config(user.Config), s.namespace))
}

func requests(ts *testscript.TestScript, args []string) {
	limit, err := strconv.Atoi(args[0])
	ts.Check(err)
	s := scriptOf(ts)
	fresh := s.proxy.Requests(proxy.Any)[s.counted:]
	s.counted += len(fresh)
	stdout := ts.Stdout()
	for _, request := range fresh {
		fmt.Fprintln(stdout, request)
	}
	if len(fresh) == 0 && limit > 0 {
		ts.Fatalf("no request went through the proxy: use --kubeconfig=$PROXIED")
	}
	streams, err := s.cluster.StreamsLists(context.Background())
	ts.Check(err)
	if !streams {
		// A list and its watch stand for one streaming list, and the refused tries for none.
		fresh = slices.DeleteFunc(fresh, proxy.Verb("watch"))
	}
	if len(fresh) > limit {
		ts.Fatalf("%d requests, want at most %d", len(fresh), limit)
	}
}

func watching(ts *testscript.TestScript, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	ts.Check(scriptOf(ts).proxy.AwaitWatches(ctx, proxy.Resource(args[0]), 1))
}

func fault(ts *testscript.TestScript, args []string) {
	s, match := scriptOf(ts), proxy.Resource(args[1:]...)
	switch kind := args[0]; {
	case kind == "clear":
		for _, f := range s.faults {
			f.Clear()
		}
	case kind == "no-streaming":
		s.faults = append(s.faults, s.proxy.RefuseStreamingLists())
	case len(args) < 2:
		ts.Fatalf("fault %s needs a resource, such as pods/log", kind)
	case kind == "hang":
		s.faults = append(s.faults, s.proxy.Hang(match))
	case kind == "hold":
		s.faults = append(s.faults, s.proxy.HoldEvents(match, proxy.Change))
	default:
		code, err := strconv.Atoi(kind)
		ts.Check(err)
		s.faults = append(s.faults, s.proxy.Fail(match, code))
	}
}

func compile(ts *testscript.TestScript, pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	return compiled
}

// removeWorkloads keeps a finished script's crash loops from slowing the others. Deleting the namespace would
// cost more than they do: a request for each kind that the server has.
func (s *script) removeWorkloads(t testscript.T) {
	ctx, all, options := context.Background(), metav1.ListOptions{}, metav1.DeleteOptions{}
	apps := s.cluster.Client.AppsV1()
	err := errors.Join(
		apps.Deployments(s.namespace).DeleteCollection(ctx, options, all),
		apps.StatefulSets(s.namespace).DeleteCollection(ctx, options, all),
		apps.DaemonSets(s.namespace).DeleteCollection(ctx, options, all),
		s.cluster.Client.CoreV1().Pods(s.namespace).DeleteCollection(ctx, options, all),
	)
	if err != nil {
		t.Log("removing the script's workloads:", err)
	}
}
