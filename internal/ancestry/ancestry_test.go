package ancestry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestMain(m *testing.M) {
	for _, setting := range []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ASKPASS=", "no_proxy=*",
		"GIT_CEILING_DIRECTORIES=" + os.TempDir(),
	} {
		name, value, _ := strings.Cut(setting, "=")
		os.Setenv(name, value)
	}
	m.Run()
}

type repository struct {
	t   *testing.T
	dir string
}

func newRepository(t *testing.T) repository {
	r := repository{t, t.TempDir()}
	r.git("init", "--initial-branch=main")
	return r
}

func (r repository) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = r.dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// commit adds commits to a branch, and returns the hash of the last. A new branch starts at main.
func (r repository) commit(branch string, count int) string {
	var script strings.Builder
	for i := range count {
		fmt.Fprintf(&script, "commit refs/heads/%s\ncommitter test <test@example.com> now\ndata <<END\n%s %s %d\nEND\n", branch, r.dir, branch, i)
		if i == 0 && r.git("branch", "--list", "main") != "" {
			script.WriteString("from refs/heads/main^0\n")
		}
	}
	cmd := exec.Command("git", "fast-import", "--quiet", "--date-format=now")
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(script.String())
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("git fast-import: %v\n%s", err, output)
	}
	return r.git("rev-parse", branch)
}

func (r repository) clone(options ...string) repository {
	clone := repository{r.t, r.t.TempDir()}
	clone.git(append([]string{"clone", "file://" + filepath.ToSlash(r.dir), "."}, options...)...)
	return clone
}

func (r repository) open() *Clone {
	c, err := Open(r.t.Context(), r.dir)
	if err != nil {
		r.t.Fatal(err)
	}
	return c
}

func (r repository) expect(ancestor, descendant string, want bool) {
	r.t.Helper()
	if got, err := r.open().IsAncestor(r.t.Context(), ancestor, descendant); got != want || err != nil {
		r.t.Errorf("IsAncestor(%s, %s) is %t, %v; want %t", ancestor, descendant, got, err, want)
	}
}

// usersState is what a fetch must leave as it was.
func (r repository) usersState() string {
	fetchHead, _ := os.ReadFile(filepath.Join(r.dir, ".git", "FETCH_HEAD"))
	return r.git("show-ref", "--head") + r.git("status", "--porcelain") + r.git("config", "--local", "--list") + string(fetchHead)
}

func TestIsAncestor(t *testing.T) {
	for name, options := range map[string][]string{
		"a whole clone":   nil,
		"a shallow clone": {"--depth=1"},
		"a partial clone": {"--filter=tree:0"},
		"a remote that serves only its tips, under another name": {"--depth=1", "--config=protocol.version=0", "--origin=hub"},
		"a clone that prunes tags":                               {"--config=fetch.prune=true", "--config=fetch.pruneTags=true"},
	} {
		t.Run(name, func(t *testing.T) {
			remote := newRepository(t)
			remote.git("config", "uploadpack.allowFilter", "true")
			ancient, before := remote.commit("main", 1), remote.commit("main", 60)
			sibling, ours := remote.commit("sibling", 1), remote.commit("main", 1)
			next, latest := remote.commit("main", 1), remote.commit("main", 60)
			hotfix, foreign := remote.commit("hotfix", 1), newRepository(t).commit("main", 1)
			remote.git("branch", "--delete", "--force", "hotfix")
			for descendant, want := range map[string]bool{
				ours: true, next: true, next[:12]: true, latest: true, hotfix[:12]: true,
				before: false, ancient: false, sibling: false, foreign: false, foreign[:12]: false,
			} {
				remote.git("update-ref", "refs/heads/main", ours)
				remote.git("update-ref", "-d", "refs/tags/v2")
				clone := remote.clone(options...)
				clone.git("tag", "local")
				remote.git("update-ref", "refs/heads/main", latest)
				remote.git("tag", "--message=v2", "v2", hotfix)

				state := clone.usersState()
				clone.expect(ours[:7], descendant, want)
				if after := clone.usersState(); after != state {
					t.Errorf("the clone changed from\n%s\nto\n%s", state, after)
				}
			}
		})
	}
}

func TestAShallowCloneIsDeepenedOnlyAsFarAsNeeded(t *testing.T) {
	remote := newRepository(t)
	first, before, ours := remote.commit("main", 1), remote.commit("main", 200), remote.commit("main", 3)
	clone := remote.clone("--depth=1")
	clone.expect(ours, before, false)
	clone.expect(ours, remote.commit("main", 2), true)
	clone.expect(ours, newRepository(t).commit("main", 1), false)
	if has, err := clone.open().Has(t.Context(), first); has || err != nil {
		t.Errorf("Has is %t, %v for the first commit; want it left unfetched", has, err)
	}
}

func TestAGapInAShallowCloneIsFilled(t *testing.T) {
	remote := newRepository(t)
	ours, latest := remote.commit("main", 2), remote.commit("main", 200)
	clone := remote.clone("--depth=1")
	clone.git("fetch", "--depth=1", "origin", ours)
	c := clone.open()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got, err := c.IsAncestor(t.Context(), ours, latest); !got || err != nil {
				t.Errorf("got %t, %v; want true", got, err)
			}
		})
	}
	group.Wait()
}

func TestTheRemoteIsThatOfTheBranch(t *testing.T) {
	remote := newRepository(t)
	ours := remote.commit("main", 1)
	clone := remote.clone("--origin=upstream")
	clone.git("remote", "add", "origin", remote.clone().dir)
	clone.expect(ours, remote.commit("main", 1), true)
}

func TestARepositoryWithNoRemoteAnswersFromItsOwnCommits(t *testing.T) {
	r := newRepository(t)
	ours, next := r.commit("main", 1), r.commit("main", 1)
	r.expect(ours, next, true)
	r.expect(ours, strings.Repeat("a", 40), false)
}

func TestOnlyHashesAreCommits(t *testing.T) {
	remote := newRepository(t)
	ours, next := remote.commit("main", 1), remote.commit("main", 1)
	clone := remote.clone()
	clone.git("tag", "abcdef0", next)
	for _, text := range []string{"", "main", "HEAD", "--all", "abcdef0", next + "\n" + next, clone.git("rev-parse", "HEAD^{tree}")} {
		clone.expect(ours, text, false)
		clone.expect(text, next, false)
	}
}

func TestARemoteThatFailsGivesNoAnswer(t *testing.T) {
	remote := newRepository(t)
	ours := remote.commit("main", 2)
	clone, next := remote.clone("--depth=1"), remote.commit("main", 1)
	c := clone.open()
	ask := func(ctx context.Context, handler http.HandlerFunc) error {
		server := httptest.NewServer(handler)
		defer server.Close()
		clone.git("remote", "set-url", "origin", server.URL)
		_, err := c.IsAncestor(ctx, ours, next)
		return err
	}

	err := ask(t.Context(), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	})
	if err == nil || !strings.Contains(err.Error(), "terminal prompts disabled") {
		t.Errorf("a remote that wants a password gave %v", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	err = ask(ctx, func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done() // The server closes only if git's helper has ended too.
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a remote that hangs gave %v", err)
	}

	err = ask(t.Context(), func(http.ResponseWriter, *http.Request) { c.Close() })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("closing the clone during a fetch gave %v", err)
	}

	clone.git("remote", "set-url", "origin", remote.dir)
	clone.expect(ours, next, true)
}

func TestAFolderThatIsNoClone(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	if _, err := Open(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a git repository") {
		t.Errorf("got %v", err)
	}
}
