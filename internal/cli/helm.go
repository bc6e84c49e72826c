package cli

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kwait/kwait/internal/helm"
	"github.com/kwait/kwait/pkg/target"
)

// releaseTargets gives a target for each --helm.
func (p *plan) releaseTargets(namespace string) []target.Target {
	var targets []target.Target
	for _, name := range p.releases {
		release := target.HelmRelease(namespace, name)
		release.Goal, release.Revisions, release.Checks = p.goal, p.wanted.OfHelm(), p.checks
		targets = append(targets, release)
	}
	return targets
}

func (p *plan) checkReleases() error {
	for _, release := range p.releaseTargets(metav1.NamespaceDefault) {
		switch name := release.ID.Name; {
		case name == "":
			return errors.New("--helm is empty; check the variable that should hold it")
		case strings.Contains(name, "/"):
			return fmt.Errorf("--helm takes the name of a release, not %q; give its namespace with -n", name)
		case p.allNamespaces:
			return errors.New("-A does not go with --helm; give the release's namespace with -n")
		}
		if _, err := helm.NewFollower(release, false); err != nil {
			return fmt.Errorf("--helm: %w", err)
		}
	}
	return nil
}
