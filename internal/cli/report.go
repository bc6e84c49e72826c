package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/kwait/kwait/pkg/printer"
	"github.com/kwait/kwait/pkg/resolver"
)

// report is a file that is opened before the wait and written after it.
type report struct {
	path  string
	build newPrinter
	file  *os.File
	info  fs.FileInfo
	// replace is false for the step summary, which other commands write to as well.
	replace, created bool
	// stream is set if standard output or standard error goes to the same file, as with /dev/stdout. The report is then
	// written through it, so that neither overwrites the other.
	stream *os.File
}

func openReports(s streams, junit, markdown string) ([]*report, error) {
	var reports []*report
	asked := []*report{{path: junit, build: printer.NewJUnit}, {path: markdown, build: printer.NewMarkdown}}
	for _, next := range asked {
		if next.path == "" {
			continue
		}
		next.replace = true
		err := next.open()
		if err == nil && next.sharesFile(reports) {
			err = errors.New("--junit and --markdown name the same file")
		}
		reports = append(reports, next)
		if err != nil {
			discardReports(reports...)
			return nil, fmt.Errorf("cannot write the report %s: %w; check the path and its directory",
				next.path, withoutPath(err))
		}
		next.stream = s.writingTo(next.info)
	}

	// The user did not ask for GitHub's step summary, so a failure to open it must not stop the command.
	step := &report{path: os.Getenv("GITHUB_STEP_SUMMARY"), build: printer.NewMarkdown}
	if underGitHub() && step.path != "" && step.open() == nil {
		if step.sharesFile(reports) {
			discardReports(step)
		} else {
			reports = append(reports, step)
		}
	}
	return reports, nil
}

// open does not truncate the file, since the user may have given the path of a manifest by mistake.
func (r *report) open() (err error) {
	_, err = os.Lstat(r.path)
	r.created = errors.Is(err, fs.ErrNotExist)
	if r.file, err = os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return err
	}
	r.info, err = r.file.Stat()
	return err
}

func (r *report) sharesFile(others []*report) bool {
	isSame := func(other *report) bool { return os.SameFile(r.info, other.info) }
	return r.info.Mode().IsRegular() && slices.ContainsFunc(others, isSame)
}

// writingTo gives the stream that goes to a file, or nil.
func (s streams) writingTo(file fs.FileInfo) *os.File {
	for _, w := range []io.Writer{s.out, s.err} {
		if stream, isFile := w.(*os.File); isFile {
			if info, err := stream.Stat(); err == nil && os.SameFile(file, info) {
				return stream
			}
		}
	}
	return nil
}

func discardReports(reports ...*report) {
	for _, r := range reports {
		if r.file == nil {
			continue
		}
		_ = r.file.Close()
		if r.created {
			_ = os.Remove(r.path)
		}
	}
}

func (r *report) write(ctx context.Context, options printer.Options, summary resolver.Event) error {
	if r.stream != nil || !r.info.Mode().IsRegular() {
		// A pipe may block.
		return newAsyncPrinter(cmp.Or(r.stream, r.file), r.build, options).finish(ctx, summary)
	}
	var err error
	if r.replace {
		err = r.file.Truncate(0)
	} else {
		_, err = r.file.Seek(0, io.SeekEnd)
	}
	return errors.Join(err, r.build(r.file, options).Print(summary), r.file.Close())
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
