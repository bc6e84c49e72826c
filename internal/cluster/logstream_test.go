package cluster

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestScanLog(t *testing.T) {
	const first, second = "2030-01-01T00:00:01Z ", "2030-01-01T00:00:01.5Z "
	errCut := errors.New("cut")
	var cursor logCursor
	for _, read := range []struct {
		name, log string
		end       error
		want      string
		wantErr   error
	}{
		{"a line that is cut", first + "a\r\n" + second + "b\n" + second + "half", errCut, "a|b", errCut},
		{"what came before", first + "a\n" + second + "b\n" + second + "half whole\n", io.EOF, "half whole", nil},
		{"times that cross", "2030-01-01T00:00:03Z out\n2030-01-01T00:00:02Z err\n", io.EOF, "out|err", nil},
		{"an empty line, and no last line feed", "2030-01-01T00:00:04Z \n2030-01-01T00:00:05Z z", io.EOF, "|z", nil},
		{
			"a long line", "2030-01-01T00:00:06Z " + strings.Repeat("x", 1<<20) + "\n2030-01-01T00:00:07Z y\n",
			io.EOF, strings.Repeat("x", 1000) + "...|y", nil,
		},
		{"the kubelet's own words", "unable to retrieve container logs for containerd://1", io.EOF, "", errNoLog},
	} {
		var lines []string
		log := io.MultiReader(strings.NewReader(read.log), iotest.ErrReader(read.end))
		err := scanLog(log, &cursor, func(_ time.Time, line string) { lines = append(lines, line) })
		if got := strings.Join(lines, "|"); got != read.want || !errors.Is(err, read.wantErr) {
			t.Errorf("%s: got %.50q, %v", read.name, got, err)
		}
	}
}
