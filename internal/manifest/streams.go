package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/kwait/kwait/internal/manifest/decode"
	"github.com/kwait/kwait/internal/text"
	"github.com/kwait/kwait/internal/usage"
)

const (
	stdinArgument = "-"
	stdinName     = "<stdin>"
)

// lister turns arguments into streams.
type lister struct {
	options Options
	streams []decode.Stream
	listed  map[string]bool
	// leftOut holds the subfolders with manifests that need -R.
	leftOut []string
	size    int64
}

// listStreams returns when ctx ends, even if the file system hangs.
func listStreams(ctx context.Context, options Options) (streams []decode.Stream, notices []string, err error) {
	l := lister{options: options, listed: map[string]bool{}}
	done := make(chan error, 1)
	go func() { done <- l.addAll() }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	// A subfolder may have been named in an argument of its own.
	leftOut := slices.DeleteFunc(l.leftOut, func(folder string) bool { return l.listed[folder] })
	if len(leftOut) > 0 {
		notices = append(notices, "left out the manifests in "+text.List(leftOut)+"; add -R to read subfolders")
	}
	return l.streams, notices, nil
}

func (l *lister) addAll() error {
	for _, argument := range l.options.Filenames {
		if err := l.addArgument(argument); err != nil {
			return err
		}
	}
	for _, directory := range l.options.Kustomizations {
		built, err := kustomizeStream(directory)
		if err != nil {
			return err
		}
		l.streams = append(l.streams, built)
	}
	return nil
}

func (l *lister) addArgument(argument string) error {
	switch {
	case argument == "":
		return errors.New("-f has an empty path; check the variable that should hold it")
	case argument == stdinArgument:
		if !l.listed[stdinName] {
			l.listed[stdinName] = true
			open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(l.options.Stdin), nil }
			l.streams = append(l.streams, decode.Stream{Name: stdinName, Open: open})
		}
		return nil
	case isURL(argument):
		l.streams = append(l.streams, urlStream(argument))
		return nil
	}

	if exists(argument) || !strings.ContainsAny(argument, "*?[") {
		return l.addPath(argument, true)
	}
	matches, err := filepath.Glob(argument)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", argument, err)
	}
	if len(matches) == 0 {
		return fmt.Errorf("no file matches %s; check the pattern and the working directory", argument)
	}
	for _, match := range matches {
		if err := l.addPath(match, false); err != nil {
			return err
		}
	}
	return nil
}

// addPath adds a file or a directory. One that an argument names, unlike a match of a glob, must not be empty.
func (l *lister) addPath(path string, named bool) error {
	info, err := os.Stat(path)
	if err != nil {
		return unreadable(path, err)
	}
	if !info.IsDir() {
		return l.addFile(path, info, named)
	}
	found, err := l.addDirectory(path, nil)
	switch {
	case err != nil || found || !named:
		return err
	case holdsManifests(path):
		return fmt.Errorf("no objects in %s itself, only in its subfolders; %w to read them",
			path, usage.Error{Command: "add -R", Go: "set Options.Recursive"})
	default:
		return fmt.Errorf("no objects in %s: it has no .yaml, .yml or .json file; check the path", path)
	}
}

func (l *lister) addFile(path string, info fs.FileInfo, named bool) error {
	if isKustomizationFile(info.Name()) {
		return fmt.Errorf("%s:1: this is a kustomization, not a manifest; build it %w %s",
			path, usage.Error{Command: "with -k", Go: "in Options.Kustomizations, as"}, filepath.Dir(path))
	}
	if l.listed[filepath.Clean(path)] {
		return nil
	}
	l.listed[filepath.Clean(path)] = true
	l.size += info.Size()
	if l.size > decode.MaxInputBytes {
		return fmt.Errorf("%s: %w", path, decode.ErrInputTooLarge)
	}
	open := func(context.Context) (io.ReadCloser, error) { return os.Open(path) }
	l.streams = append(l.streams, decode.Stream{Name: path, Required: named, Open: open})
	return nil
}

// addDirectory tells whether it found a manifest. Links to folders are
// followed, and parents keeps them from leading in a circle.
func (l *lister) addDirectory(directory string, parents []fs.FileInfo) (found bool, err error) {
	l.listed[filepath.Clean(directory)] = true
	entries, err := os.ReadDir(directory)
	if err != nil {
		return false, unreadable(directory, err)
	}
	self, err := os.Stat(directory)
	if err != nil {
		return false, unreadable(directory, err)
	}
	if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, self) }) {
		return false, nil
	}
	for _, entry := range entries {
		wanted := isManifestFile(entry.Name())
		if isVolumeInternal(entry.Name()) || !wanted && entry.Type().IsRegular() {
			continue
		}
		path := filepath.Join(directory, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil && wanted:
			return false, unreadable(path, err)
		case err != nil:
		case info.IsDir() && l.options.Recursive:
			below, err := l.addDirectory(path, append(parents, self))
			if err != nil {
				return false, err
			}
			found = found || below
		case info.IsDir():
			if !strings.HasPrefix(entry.Name(), ".") && holdsManifests(path) {
				l.leftOut = append(l.leftOut, path)
			}
		case wanted:
			found = true
			if err := l.addFile(path, info, false); err != nil {
				return false, err
			}
		}
	}
	return found, nil
}

// holdsManifests tells whether there is a manifest at any depth. It only serves a hint, so it ignores what it cannot
// read.
func holdsManifests(directory string) (found bool) {
	_ = fs.WalkDir(os.DirFS(directory), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isManifestFile(entry.Name()) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isManifestFile(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return true
	}
	return isKustomizationFile(name)
}

func isKustomizationFile(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// isVolumeInternal spots the folders behind a mounted ConfigMap, whose files
// are all linked from the top.
func isVolumeInternal(name string) bool {
	return name == "..data" || strings.HasPrefix(name, "..20")
}

func unreadable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w; check the path and the working directory", path, withoutPath(err))
	}
	return fmt.Errorf("cannot read %s: %w", path, withoutPath(err))
}

func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
