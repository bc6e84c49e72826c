package parent

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kwait/kwait/pkg/warning"
)

type generator struct {
	Git    *struct{}   `json:"git"`
	Matrix *generators `json:"matrix"`
	Merge  *generators `json:"merge"`
}

type generators struct {
	Generators []generator `json:"generators"`
}

func (g *generators) readGit() bool {
	return g != nil && slices.ContainsFunc(g.Generators, func(one generator) bool {
		return one.Git != nil || one.Matrix.readGit() || one.Merge.readGit()
	})
}

type applicationSet struct {
	Metadata metadata   `json:"metadata"`
	Spec     generators `json:"spec"`
	Status   struct {
		Conditions        conditions `json:"conditions"`
		Resources         []resource `json:"resources"`
		ApplicationStatus []struct {
			Application string `json:"application"`
			Status      string `json:"status"`
			Step        string `json:"step"`
		} `json:"applicationStatus"`
	} `json:"status"`
}

// readApplicationSet gives a release with no revision: only its Applications report commits.
func readApplicationSet(s *applicationSet) *Release {
	r := &Release{Stage: Applied}
	if failure := s.Status.Conditions.find("ErrorOccurred"); failure.Status == "True" {
		r.Problem.Message = failure.Message
	}
	if s.Spec.readGit() {
		r.Warnings = []Warning{{
			warning.MoreMayCome, "its git generator reports no commit, so more Applications may come of this one",
		}}
	}

	// A progressive sync begins a step only when the one before is healthy.
	steps, present, total := map[string]int{}, math.MaxInt, 0
	for _, one := range s.Status.ApplicationStatus {
		step, _ := strconv.Atoi(one.Step) // An Application that no step selects has none.
		steps[one.Application], total = step, max(total, step)
		if step > 0 && one.Status != "Healthy" {
			present = min(present, step)
		}
	}
	if present <= total {
		r.Obstacle = fmt.Sprintf("step %d of %d", present, total)
	}
	for _, one := range s.Status.Resources {
		child := one.child()
		child.ID.GroupKind, child.ID.Namespace = Application, cmp.Or(one.Namespace, s.Metadata.Namespace)
		child.Later = steps[one.Name] > present
		r.Children = append(r.Children, child)
	}
	return r
}
