package resolver_test

import (
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kwait/kwait/pkg/resolver"
	"github.com/kwait/kwait/pkg/status"
)

func TestStatusFuncs(t *testing.T) {
	alwaysReady := func(*unstructured.Unstructured) (status.Verdict, error) {
		return status.Verdict{Status: status.Current, Message: "by my word"}, nil
	}
	judging := func(kind schema.GroupKind) resolver.Options {
		return resolver.Options{StatusFuncs: map[schema.GroupKind]status.Func{kind: alwaysReady}}
	}
	scenario(t, "one kind is the caller's, and the others keep their diagnosis", func(t *testing.T) {
		w, parent := withParent("False")
		w.put(edited(w.family(deployment("web")), secretMissing))
		summary := w.waitFor(t, judging(widgetKind.GroupKind()), parent, ready("web")).ends(resolver.OutcomeFailed, 30)
		expect(t, "the widget's message", summary.Resources[0].Message, "by my word")
		expectText(t, summary.Resources[1].Diagnosis.Cause, "keys")
	})
	scenario(t, "its children still count, and may be the caller's too", func(t *testing.T) {
		w, parent := withParent("True")
		w.put(edited(deployment("web"), ownedBy[*appsv1.Deployment](parent)))
		w.waitFor(t, judging(widgetKind.GroupKind()), parent).at(10).shows("db", status.InProgress, "deployment/web")
		w.waitFor(t, judging(schema.GroupKind{Group: "apps", Kind: "Deployment"}), parent).ends(resolver.OutcomeMet, 0)
	})
}

func TestLogger(t *testing.T) {
	scenario(t, "it says which step changed a verdict", func(t *testing.T) {
		var lines []string
		logger := funcr.New(func(_, line string) { lines = append(lines, line) }, funcr.Options{})
		withBrokenWeb().waitFor(t, resolver.Options{Logger: logger}, ready("web")).ends(resolver.OutcomeFailed, 30)
		expect(t, "the number of lines", len(lines), 3)
		expectText(t, lines[0], `"to"="InProgress" "reason"="Unavailable" "step"="status"`)
		expectText(t, lines[2], `"from"="InProgress" "to"="Failed" "reason"="CreateContainerConfigError" "step"="failOnPods"`)
	})
}

func TestErrorsSpeakOfGo(t *testing.T) {
	for goals, want := range map[string]string{"redy": `Goal.For "redy": unknown form`, "delete ready": `"delete" in Goal.For`} {
		scenario(t, goals, func(t *testing.T) {
			summary := newWorld().wait(t, defaults, withGoal(configMap("a"), strings.Fields(goals)...)).ends(resolver.OutcomeError, 0)
			expectText(t, summary.Err().Error(), want)
			expect(t, "naming a flag", strings.Contains(summary.Error.Error(), "--"), false)
		})
	}
}
