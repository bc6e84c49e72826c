package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestRulesLists(t *testing.T) {
	isolate(t, map[string]string{"own.yaml": "- {apiVersion: example.com/v1, kind: Database, failed: status.bad}"})
	got := run(t, "kwait rules --rules own.yaml")
	for _, line := range []string{
		`\AFROM .*\nown.yaml:1 +Database +example.com +failed +-$`,
		`^traefik +\* +traefik.io +needs no status +v3\.\S+$`,
		`^knative +Configuration .* retrying, pods, explainedBy `,
		`^cert-manager +Issuer .* needs a status `,
	} {
		if !regexp.MustCompile("(?m)" + line).MatchString(got.out) {
			t.Errorf("no line %s in %+v", line, got)
		}
	}
}

func TestRulesPrints(t *testing.T) {
	isolate(t, map[string]string{"own.yaml": "- {apiVersion: velero.io/v1, kind: Backup, current: status.mine}"})
	for arguments, want := range map[string]struct {
		text  string
		rules int
	}{
		"Certificate.cert-manager.io":       {"# After a failed issuance", 1},
		"certificates":                      {"networking.internal.knative.dev", 2},
		"traefik traefik.io":                {"noStatus: true", 2},
		"bucket.s3.services.k8s.aws":        {"ACK.Recoverable", 1},
		"backup.velero.io --rules own.yaml": {"status.mine", 1},
	} {
		got := run(t, "kwait rules "+arguments)
		got.want(t, exitMet, want.text, "")
		if count := strings.Count(got.out, "- apiVersion:"); count != want.rules {
			t.Errorf("%s: %d rules, want %d", arguments, count, want.rules)
		}
		must(t, os.WriteFile("copy.yaml", []byte(got.out), 0o600))
		run(t, "kwait rules --rules copy.yaml").want(t, exitMet, "copy.yaml:", "")
	}
	run(t, "kwait rules certificat").want(t, exitUsage, "", `did you mean "certificate"?`)
	run(t, "kwait rules widget.example.com").want(t, exitUsage, "", "judged by conventions")
}
