package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/kube"
)

const (
	// indexFile is JSON. Its name keeps it from being read as a manifest.
	indexFile = "wait.kwait"
	// newIndexFile is renamed to indexFile once it has been written in full.
	newIndexFile = indexFile + ".new"
	// formatVersion is the version of the whole folder's format. Raise it only for a change that an earlier kwait would
	// misread. Version 2 adds contexts. A folder with none is still written as version 1.
	formatVersion = 2
	maxIndexBytes = 256 << 20
	logsFolder    = "logs"
)

// Wait is the index of a folder: what was asked, how it ended, and what was written.
type Wait struct {
	// Version is the version of the folder's format. If it is absent, the version is 1.
	Version int `json:"version"`
	Question
	Targets []record `json:"targets"`
	// Gaps say what could not be saved.
	Gaps  []string `json:"gaps,omitempty"`
	Files []string `json:"files"`
	// Reports are the files of --junit and --markdown that lie in the folder.
	Reports []string `json:"reports,omitempty"`

	folder string
}

// Question is what the wait was asked, as far as it bears on saved objects.
type Question struct {
	For            []string `json:"for,omitempty"`
	FailOn         []string `json:"failOn,omitempty"`
	Strict         bool     `json:"strict,omitempty"`
	IgnoreChildren bool     `json:"ignoreChildren,omitempty"`
	// LogLines is as in resolver.Options.
	LogLines int `json:"logLines"`
}

var errLaterFormat = errors.New("a later kwait saved it")

// ReadWait reads the index of a folder that a wait was saved to. It returns nil for any other path.
func ReadWait(folder string) (*Wait, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // Reading it as a manifest says what is wrong.
	}
	content, err := readIn(folder, indexFile, maxIndexBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// The version is read alone first, since the other fields of a later one may have other types.
	var format struct{ Version int }
	if err == nil {
		err = json.Unmarshal(content, &format)
	}
	if format.Version > formatVersion {
		return nil, fmt.Errorf("%w: its version is %d, and this kwait reads up to version %d",
			errLaterFormat, format.Version, formatVersion)
	}
	w := &Wait{folder: folder}
	if err == nil {
		err = json.Unmarshal(content, w)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", indexFile, err)
	}
	return w, nil
}

// hasObjects reports whether any object was saved for a context. None was if all the unfinished objects there were
// absent or unreadable.
func (w *Wait) hasObjects(context string) bool {
	folder := folderOf(context)
	isObjectFile := func(name string) bool { return path.Dir(name) == folder && path.Ext(name) == ".yaml" }
	return slices.ContainsFunc(w.Files, isObjectFile)
}

func (w *Wait) logReader(context string) func(namespace, pod, container string, previous bool) (string, error) {
	return func(namespace, pod, container string, previous bool) (string, error) {
		name := path.Join(folderOf(context), logFile(namespace, pod, container, previous))
		content, err := readIn(w.folder, name, maxLogBytes)
		if errors.Is(err, fs.ErrNotExist) {
			return "", kube.ErrUnsupported
		}
		return string(content), err
	}
}

func readIn(folder, name string, limit int64) ([]byte, error) {
	file, err := os.OpenInRoot(folder, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func logFile(namespace, pod, container string, previous bool) string {
	suffix := ".log"
	if previous {
		suffix = ".previous.log"
	}
	return path.Join(logsFolder, fileName(namespace), fileName(pod), fileName(container)+suffix)
}

var unsafeInName = regexp.MustCompile(`^$|^\.|[^a-zA-Z0-9._-]`)

// fileName turns text from the cluster into one safe element of a path, which does not begin with a dot.
func fileName(name string) string { return unsafeInName.ReplaceAllLiteralString(name, "_") }

// Folder is where a wait is saved. Nothing outside it is written or removed.
type Folder struct {
	root *os.Root
	// earlier are the files of the wait that was saved here before.
	earlier []string
	// reports are this wait's other outputs that lie in the folder. They are neither written nor removed.
	reports []string
}

// OpenFolder opens a folder to save to, and if need be creates it with access for its owner only. It fails if the
// folder cannot be written, or contains anything but an earlier saved wait and the reports. The reports are the paths
// of files that the caller writes, in the folder or elsewhere.
func OpenFolder(name string, reports ...string) (*Folder, error) {
	if err := os.MkdirAll(filepath.Dir(filepath.Clean(name)), 0o777); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(name, 0o700); err != nil {
		return nil, err
	}
	// A failed write may leave a damaged index. That may be replaced, but no other file then counts as kwait's.
	earlier, err := ReadWait(name)
	if errors.Is(err, errLaterFormat) {
		return nil, err
	}
	f := &Folder{reports: namesIn(name, reports)}
	if earlier != nil {
		f.earlier = slices.Concat(earlier.Files, earlier.Reports)
	}
	// The index is removed last, so that a removal that was cut short can be resumed.
	f.earlier = append(f.earlier, newIndexFile, indexFile)
	if f.root, err = os.OpenRoot(name); err != nil {
		return nil, err
	}
	if err = f.checkContent(); err == nil {
		err = f.checkWritable()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// namesIn returns the files that lie in the folder, as paths relative to it.
func namesIn(folder string, files []string) (names []string) {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name)
		resolved, _ := filepath.EvalSymlinks(name) // A missing folder gives "", and can have no report.
		return resolved
	}
	for _, file := range files {
		name, err := filepath.Rel(resolve(folder), filepath.Join(resolve(filepath.Dir(file)), filepath.Base(file)))
		if file != "" && err == nil && filepath.IsLocal(name) {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

func (f *Folder) checkContent() error {
	known := slices.Concat(f.earlier, f.reports)
	return fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		isOurs := slices.ContainsFunc(known, func(file string) bool {
			return file == name && entry.Type().IsRegular() || entry.IsDir() && strings.HasPrefix(file, name+"/")
		})
		if !isOurs {
			return fmt.Errorf("it holds %s, which is not from an earlier --save", name)
		}
		return nil
	})
}

func (f *Folder) checkWritable() error {
	if err := f.writeFile(newIndexFile, nil); err != nil {
		return err
	}
	return f.root.Remove(newIndexFile)
}

// Close releases the folder, and changes none of its files.
func (f *Folder) Close() { _ = f.root.Close() }

// Clear removes the earlier wait, so that it cannot be taken for this one.
func (f *Folder) Clear() error {
	for _, name := range f.earlier {
		if slices.Contains(f.reports, name) {
			continue
		}
		if err := f.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// Only an empty folder can be removed.
		for parent := path.Dir(name); parent != "." && f.root.Remove(parent) == nil; {
			parent = path.Dir(parent)
		}
	}
	f.earlier = nil
	return nil
}

// write replaces the earlier wait. It writes the index first, so that a half-written folder is still recognised as
// kwait's and can be used again.
func (f *Folder) write(wait Wait, files map[string][]byte) error {
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return slices.Contains(f.reports, name) })
	wait.Version, wait.Files, wait.Reports = 1, slices.Sorted(maps.Keys(files)), f.reports
	if slices.ContainsFunc(flatten(wait.Targets), func(r record) bool { return r.Context != "" }) {
		wait.Version = formatVersion
	}
	var index bytes.Buffer
	encoder := json.NewEncoder(&index)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(wait), f.Clear()); err != nil {
		return err
	}
	if err := f.writeFile(newIndexFile, index.Bytes()); err != nil {
		return err
	}
	if err := f.root.Rename(newIndexFile, indexFile); err != nil {
		return err
	}
	for _, name := range wait.Files {
		if err := f.writeFile(name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

// writeFile removes a file that it could not write in full, since a part could be taken for the whole.
func (f *Folder) writeFile(name string, content []byte) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	err := f.root.WriteFile(name, content, 0o600)
	if err != nil {
		_ = f.root.Remove(name)
	}
	return err
}
