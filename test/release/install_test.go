package release

import (
	"os/exec"
	"testing"
)

// quick ends the wait for a release that crashes at its first sign.
const quick = " --grace=1s --timeout=2m"

func TestRelease(t *testing.T) {
	s := newScene(t)
	// One at a time, since each alters what the server sends.
	t.Run("files", s.testFiles)
	t.Run("script", s.testScript)
	t.Run("deb", s.testDeb)
	t.Run("krew", s.testKrew)
	t.Run("helm3", func(t *testing.T) { s.testHelm(t, "helm3", "") })
	t.Run("helm4", func(t *testing.T) { s.testHelm(t, "helm", " --verify=false") })
	t.Run("action-download", s.testActionDownload)
	t.Run("action-build", s.testActionBuild)
}

func (s *scene) testScript(t *testing.T) {
	u := s.newUser(t)
	install := "curl -fsSL " + s.latest("install.sh") + " | sh"
	s.whileAltered(func() { wantText(t, u.run(1, install), "nothing was installed") })
	u.hasNoKwait()

	wantText(t, u.run(0, install), "Installed kwait "+s.version)
	u.gates(".local/bin/kwait --helm shop -n $NAMESPACE" + quick)
}

func (s *scene) testDeb(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip("this machine has no dpkg")
	}
	u := s.newUser(t)
	deb := s.forThisPlatform("deb")
	u.run(0, "curl -fsSL -O "+s.latest(deb)+" -O "+s.latest("checksums.txt"))
	u.run(0, "sha256sum --check --ignore-missing checksums.txt")
	// A root folder of the test's own, so that the machine stays as it is.
	const dpkg = `dpkg --root="$HOME/root" --log=/dev/null --force-not-root `
	u.run(0, "mkdir -p root/var/lib/dpkg && "+dpkg+"--install "+deb+" && rm "+deb)

	const path = `PATH="$HOME/root/usr/bin:$PATH"; `
	wantText(t, u.run(0, path+"kwait version"), s.version)
	u.gates(path + "kwait --helm shop -n $NAMESPACE" + quick)
	wantText(t, u.run(0, path+"kubectl kwait --help"), "kubectl kwait [")
	wantText(t, u.run(0, path+"kubectl __complete kwait --color al"), "always")
	wantText(t, u.run(0, "bash -c '. root/usr/share/bash-completion/completions/kwait && complete -p kwait'"), "__start_kwait")

	u.run(0, dpkg+"--purge kwait")
	u.hasNoKwait()
}

func (s *scene) testKrew(t *testing.T) {
	u := s.newUser(t)
	u.give("krew", "kubectl-krew")
	// With --manifest, and this variable, krew asks GitHub for neither its index nor a newer krew.
	u.set("KREW_NO_UPGRADE_CHECK", "1")
	u.run(0, "curl -fsSL -o plugin.yaml "+s.latest("kwait.yaml"))
	const path = `PATH="$HOME/.krew/bin:$PATH"; `
	const install = path + "kubectl krew install --manifest plugin.yaml"
	s.whileAltered(func() { wantText(t, u.run(1, install), "checksum does not match") })
	u.hasNoKwait()

	u.run(0, install)
	wantText(t, u.run(0, path+"kubectl kwait version"), s.version)
	u.gates(path + "kubectl kwait --helm shop -n $NAMESPACE" + quick)
}

func (s *scene) testHelm(t *testing.T, program, installFlags string) {
	u := s.newUser(t)
	u.give(program, "helm")
	u.set("HELM_CACHE_HOME", t.TempDir())
	install := "helm plugin install " + s.latest("helm-kwait.tar.gz") + installFlags
	s.whileAltered(func() { wantText(t, u.run(1, install), "nothing was installed") })
	// Helm 4 keeps the plugin's own archive, which has no binary, in order to verify it later.
	u.hasNoKwait("kwait-" + s.version + ".tgz")

	u.run(0, install)
	wantText(t, u.run(0, "helm plugin list"), s.version)
	u.gates("helm kwait shop -n $NAMESPACE" + quick)
	wantText(t, u.run(0, "helm __complete kwait -n $GOOD sh"), "shop\n")
	// Helm passes on the exit code. The kubeconfig's own namespace has no release.
	u.run(3, "helm kwait shop --timeout=0")

	// Each way to choose Helm's namespace and cluster chooses kwait's.
	u.gates("HELM_NAMESPACE=$NAMESPACE helm kwait" + quick + " shop")
	u.run(0, `cp .kube/config other && kubectl --kubeconfig other config set-context --current --namespace $GOOD`)
	u.run(0, "helm kwait shop --kubeconfig other"+quick)
	u.run(0, `names=$(kubectl config view -o 'jsonpath=--cluster={.clusters[0].name} --user={.users[0].name}') &&
		kubectl config set-context $GOOD $names --namespace $GOOD && kubectl config set-context $BAD $names --namespace $BAD &&
		kubectl config unset current-context`)
	u.gates("helm kwait shop --kube-context $NAMESPACE" + quick)
	u.run(0, "HELM_KUBECONTEXT=$GOOD helm kwait shop"+quick)
	u.run(0, "helm --kube-context $BAD -n $GOOD kwait shop"+quick)
	const asNobody = "helm kwait shop --kube-context $GOOD --kube-as-user nobody"
	u.run(4, asNobody+quick)
	u.run(0, asNobody+" --kube-as-group none --kube-as-group system:masters"+quick)
	u.run(4, "helm kwait shop --kube-context $GOOD --kube-token wrong"+quick)

	u.run(0, "helm plugin uninstall kwait")
	u.hasNoKwait("kwait-" + s.version + ".tgz")
}
