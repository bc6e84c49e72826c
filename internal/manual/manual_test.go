package manual

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/kwait/kwait/"

var (
	checkout = os.DirFS("../..")

	codeBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	codeSpan  = regexp.MustCompile("`[^`\n]+`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// GitHub makes the anchor of a heading by dropping these, and putting hyphens for spaces.
	notInAnchor = regexp.MustCompile(`[^\w -]`)
	// A command ends at a pipe, a comment, a substitution or the next command.
	kwaitCommand = regexp.MustCompile("(?m)(?:^|[\\s`\"])kwait ([^|&;#`(\n]*)")
	longFlag     = regexp.MustCompile(`\s(--[a-z][a-z-]*)`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := fs.ReadFile(checkout, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := fs.Glob(checkout, "docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	return append(docs, "README.md", "examples/README.md", "test/README.md")
}

func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		prose := codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(read(t, page), ""), "")
		for _, match := range link.FindAllStringSubmatch(prose, -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			file, anchor, _ := strings.Cut(match[1], "#")
			linked := page
			if file != "" {
				linked = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(checkout, linked); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchorsOf(read(t, linked)), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, linked, anchor)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	_, contents, _ := strings.Cut(read(t, "README.md"), "## Manual")
	for _, page := range pages(t) {
		if path.Dir(page) == "docs" && !strings.Contains(contents, "("+page+")") {
			t.Errorf("the README's tables lack %s", page)
		}
	}
}

// The reference's flags are generated from the command's own.
func TestCommandsUseFlagsThatExist(t *testing.T) {
	_, flags, _ := strings.Cut(read(t, "docs/reference.md"), "## Flags")
	for _, page := range pages(t) {
		for _, command := range kwaitCommand.FindAllStringSubmatch(read(t, page), -1) {
			for _, flag := range longFlag.FindAllStringSubmatch(" "+command[1], -1) {
				if !regexp.MustCompile("(?m)^\\| `(-\\w, )?" + flag[1] + "[` [=]").MatchString(flags) {
					t.Errorf("%s: there is no flag %s, in: kwait %s", page, flag[1], command[1])
				}
			}
		}
	}
}

func TestPackagesImportOnlyLaterRows(t *testing.T) {
	_, section, _ := strings.Cut(read(t, "docs/architecture.md"), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, cells := range regexp.MustCompile("(?m)^\\| (`.+?) \\|").FindAllStringSubmatch(section, -1) {
		for _, name := range codeSpan.FindAllString(cells[1], -1) {
			rows[strings.Trim(name, "`")] = row
		}
	}
	if len(rows) == 0 {
		t.Fatal("docs/architecture.md has no table of packages")
	}
	for name, row := range rows {
		found, err := build.ImportDir("../../"+name, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range found.Imports {
			if other, isOurs := strings.CutPrefix(imported, module); isOurs && rows[other] <= row {
				t.Errorf("%s imports %s, which docs/architecture.md does not have in a later row", name, other)
			}
		}
	}
}
