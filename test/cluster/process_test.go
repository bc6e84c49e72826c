package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const ownerEnv = "KWAIT_TEST_CLUSTER_OWNER"

// The test runs itself a second time, as the process that owns a cluster and is killed.
func TestNothingOutlivesAKilledOwner(t *testing.T) {
	if os.Getenv(ownerEnv) != "" {
		c := ForTest(t, Options{Bare: true})
		fmt.Println(c.Dir(), c.etcdURL, c.Config().Host)
		_, err := io.Copy(io.Discard, os.Stdin)
		must(t, err)
		return
	}
	t.Parallel()
	owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), ownerEnv+"=1")
	_, err := owner.StdinPipe()
	must(t, err)
	stdout, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	places := strings.Fields(line)
	if left := leftOf(places); len(left) != 3 {
		t.Fatalf("the owner printed %q, of which only %q exist", line, left)
	}

	must(t, owner.Process.Kill())
	_ = owner.Wait() // it reports the kill
	err = wait.PollUntilContextCancel(patient(t), 50*time.Millisecond, true, func(context.Context) (bool, error) {
		return len(leftOf(places)) == 0, nil
	})
	if err != nil {
		t.Errorf("left behind: %q", leftOf(places))
	}
}

// leftOf returns the folders that exist and the URLs that accept a connection.
func leftOf(places []string) (left []string) {
	for _, place := range places {
		if _, address, isURL := strings.Cut(place, "://"); !isURL {
			if _, err := os.Stat(place); !errors.Is(err, fs.ErrNotExist) {
				left = append(left, place)
			}
		} else if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			left = append(left, place)
		}
	}
	return left
}
