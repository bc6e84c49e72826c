// Library waits for the manifests that its arguments name, as "kwait -f" does, with only the public packages.
package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/kwait/kwait/pkg/manifest"
	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

func main() {
	if err := wait(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func wait(paths []string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()

	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{})
	config, err := kubeconfig.ClientConfig()
	if err != nil {
		return err
	}
	namespace, _, err := kubeconfig.Namespace()
	if err != nil {
		return err
	}
	targets, _, err := manifest.Read(ctx, manifest.Options{Paths: paths, Namespace: namespace})
	if err != nil {
		return err
	}
	r, err := resolver.NewForConfig(config, resolver.Options{})
	if err != nil {
		return err
	}

	summary := r.Run(ctx, targets, nil)
	if err := printer.NewEvents(os.Stdout, printer.Options{}).Print(summary.Event()); err != nil {
		return err
	}
	return summary.Err()
}
