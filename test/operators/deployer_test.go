package operators

import (
	"path/filepath"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A deployer is an object of Flux or Argo CD that deploys a folder of a repository. It does not poll, so that a test
// chooses the moment at which it learns of a commit.
type deployer struct {
	repository
	// target names the object to kwait.
	target []string
	// refresh makes it fetch the newest commit, as a webhook does.
	refresh func(*testing.T)
	// reports gives the state in which its status names a commit.
	reports func(commit string) state
}

// at gives the arguments of a wait for a commit.
func (d deployer) at(commit string, flags ...string) []string {
	return append(append(flags, "--revision", commit), d.target...)
}

// deploy pushes a commit, and checks the wait for it.
func (r round) deploy(t *testing.T, d deployer, change files, want verdict, flags ...string) {
	t.Helper()
	w := r.start(t, want, d.at(d.push(t, change), flags...)...)
	d.refresh(t)
	w.finish(t)
}

// web gives a folder's Deployment with an image tag.
func web(t *testing.T, folder, tag string) files { return webAfter(t, folder, tag, "300ms") }

// heldWeb is web with pods that do not start before startPods is called.
func heldWeb(t *testing.T, folder, tag string) files { return webAfter(t, folder, tag, "1h") }

func webAfter(t *testing.T, folder, tag, start string) files {
	name := filepath.Base(folder)
	return files{folder + "/web.yaml": expand(t, "web.yaml", "$NAME", name, "$TAG", tag, "$START", start)}
}

func isHeld(pod corev1.Pod) bool {
	return pod.Annotations["sim/start-after"] == "1h" && pod.DeletionTimestamp == nil
}

func (r round) startPods(t *testing.T) {
	pods, err := r.Client.CoreV1().Pods(r.namespace).List(t.Context(), metav1.ListOptions{})
	must(t, err)
	for _, pod := range pods.Items {
		if isHeld(pod) {
			r.annotate(t, "/api/v1/namespaces/"+r.namespace+"/pods/"+pod.Name, "sim/start-after", "0s")
		}
	}
}

// overtakingScenarios are those of a deployer of the folder web, in a repository that others push to as well.
func overtakingScenarios(install func(*testing.T, round) deployer) []scenario {
	return []scenario{
		{"overtaken before the fetch", func(t *testing.T, r round) {
			d := install(t, r)
			for _, tag := range []string{"v2", crash} {
				ours := d.push(t, web(t, "web", tag))
				r.workDir = d.checkOut(t)
				later := d.push(t, unrelated())
				want := r.isReady(tag, later[:7])
				if tag == crash {
					want = r.crashes()
				}
				w := r.start(t, want, d.at(ours, "--or-later")...)
				d.refresh(t)
				w.finish(t)
			}
		}},
		{"overtaken during the rollout", func(t *testing.T, r round) {
			d := install(t, r)
			for _, tag := range []string{"v2", crash} {
				w := r.overtake(t, d, tag, unrelated(), r.outcomeOf(tag))
				r.startPods(t)
				w.finish(t)
			}
		}},
		{"replaced during the rollout", func(t *testing.T, r round) {
			d := install(t, r)
			r.overtake(t, d, "v2", web(t, "web", "v3"), r.isReady("v3", "assumed")).finish(t)

			// A crash of the later commit is not our failure, so the wait lasts until somebody has repaired it.
			w := r.overtake(t, d, "v4", web(t, "web", crash), r.isReady("v5", "assumed"))
			r.await(t, "the later commit's crash", r.aPodCrashes())
			time.Sleep(late)
			d.push(t, web(t, "web", "v5"))
			d.refresh(t)
			w.finish(t)
		}},
	}
}

// outcomeOf gives the verdict on a release with that image tag.
func (r round) outcomeOf(tag string) verdict {
	if tag == crash {
		return r.crashes()
	}
	return r.isReady(tag)
}

// overtake starts the wait for a release whose pods are held, and moves the deployer on to a later commit.
func (r round) overtake(t *testing.T, d deployer, tag string, later files, want verdict) *wait {
	w := r.start(t, want, d.at(d.push(t, heldWeb(t, "web", tag)))...)
	d.refresh(t)
	r.await(t, "the new pods", r.podsExist(tag))
	w.awaitOutput(t, "deployment/web")
	commit := d.push(t, later)
	d.refresh(t)
	r.await(t, "the later commit", d.reports(commit))
	return w
}
