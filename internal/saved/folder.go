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
	"regexp"
	"slices"
	"strings"

	"github.com/kwait/kwait/internal/kube"
)

const (
	// indexFile is JSON. Its name keeps it from being read as a manifest.
	indexFile     = "wait.kwait"
	indexVersion  = 1
	maxIndexBytes = 256 << 20
	logsFolder    = "logs"
)

// Wait is the index of a folder: what was asked, how it ended, and what was written.
type Wait struct {
	Version int `json:"version"`
	Question
	Targets []record `json:"targets"`
	// Gaps say what could not be saved.
	Gaps  []string `json:"gaps,omitempty"`
	Files []string `json:"files"`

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

// ReadWait gives nil for any path but a folder that a wait was saved to.
func ReadWait(folder string) (*Wait, error) {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // Reading it as a manifest says what is wrong.
	}
	content, err := readIn(folder, indexFile, maxIndexBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	w := &Wait{folder: folder}
	if err == nil {
		err = json.Unmarshal(content, w)
	}
	if err == nil && w.Version != indexVersion {
		err = fmt.Errorf("its version is %d, and this kwait reads version %d", w.Version, indexVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", indexFile, err)
	}
	return w, nil
}

// HasObjects is false if all that the wait lacked was absent, or could not be read.
func (w *Wait) HasObjects() bool {
	return slices.ContainsFunc(w.Files, func(name string) bool { return path.Ext(name) == ".yaml" })
}

func (w *Wait) readLog(namespace, pod, container string, previous bool) (string, error) {
	content, err := readIn(w.folder, logFile(namespace, pod, container, previous), maxLogBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return "", kube.ErrUnsupported
	}
	return string(content), err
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

// fileName makes one part of a path, which is not hidden, of text from the cluster.
func fileName(name string) string { return unsafeInName.ReplaceAllLiteralString(name, "_") }

// Folder is where a wait is saved. Nothing outside it is written or removed.
type Folder struct {
	root *os.Root
	// earlier are the files of the wait that was saved here before.
	earlier []string
}

// OpenFolder makes the folder if need be. It fails unless that can be written, and is empty or holds a saved wait.
func OpenFolder(name string) (*Folder, error) {
	if err := os.MkdirAll(name, 0o777); err != nil {
		return nil, err
	}
	earlier, err := ReadWait(name)
	if err != nil {
		return nil, err
	}
	f := &Folder{}
	if earlier != nil {
		// The index goes last, so that a removal can be resumed.
		f.earlier = slices.Concat(earlier.Files, []string{indexFile})
	}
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

func (f *Folder) checkContent() error {
	return fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		isOurs := slices.ContainsFunc(f.earlier, func(file string) bool {
			return file == name && entry.Type().IsRegular() || entry.IsDir() && strings.HasPrefix(file, name+"/")
		})
		if !isOurs {
			return fmt.Errorf("it holds %s, which is not from an earlier --save", name)
		}
		return nil
	})
}

func (f *Folder) checkWritable() error {
	const probe = indexFile + ".new"
	if err := f.root.WriteFile(probe, nil, 0o666); err != nil {
		return err
	}
	return f.root.Remove(probe)
}

// Close leaves the folder as it is.
func (f *Folder) Close() { _ = f.root.Close() }

// Clear removes the earlier wait, so that it cannot be taken for this one.
func (f *Folder) Clear() error {
	for _, name := range f.earlier {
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

// write puts the index first, so that a folder which is left half written can be used again.
func (f *Folder) write(wait Wait, files map[string][]byte) error {
	wait.Version, wait.Files = indexVersion, slices.Sorted(maps.Keys(files))
	var index bytes.Buffer
	encoder := json.NewEncoder(&index)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(wait), f.Clear()); err != nil {
		return err
	}
	if err := f.writeFile(indexFile, index.Bytes()); err != nil {
		return err
	}
	for _, name := range wait.Files {
		if err := f.writeFile(name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) writeFile(name string, content []byte) error {
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return f.root.WriteFile(name, content, 0o666)
}
