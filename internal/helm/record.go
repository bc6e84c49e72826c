// Package helm reads the records that Helm 3 and 4 keep of a release, one for each revision. It makes no request.
//
// A [Follower] is given the stored records each time that they change. It picks the revision that a target asks for,
// and unpacks only what it takes to describe that as a [Release]. The chart's values are never decoded.
package helm

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A stored record is at most 1 MiB. Those of real charts unpack to about twenty times their size, and hold some
// thousand objects at most.
const (
	maxUnpackedBytes = 32 << 20
	maxHooks         = 5_000
	maxObjects       = 20_000
	maxValues        = 2_000_000
	// maxDescriptionBytes is where Helm's error is cut. It may quote whole objects, which take time to redact.
	maxDescriptionBytes = 1 << 20
)

var (
	errTooLarge      = errors.New("it unpacks to more than 32 MiB")
	errTooManyHooks  = errors.New("it has more than 5,000 hooks")
	errTooManyValues = errors.New("its manifests have more than 20,000 objects or 2,000,000 values")
)

// Status is the status that Helm has recorded for a revision.
type Status string

// The statuses.
const (
	PendingInstall  Status = "pending-install"
	PendingUpgrade  Status = "pending-upgrade"
	PendingRollback Status = "pending-rollback"
	Deployed        Status = "deployed"
	Failed          Status = "failed"
	Superseded      Status = "superseded"
	Uninstalling    Status = "uninstalling"
	Uninstalled     Status = "uninstalled"
)

// IsPending tells that Helm is working on the revision, or was killed while it did.
func (s Status) IsPending() bool {
	return s == PendingInstall || s == PendingUpgrade || s == PendingRollback
}

// IsRemoval tells that the release is being uninstalled, or has been.
func (s Status) IsRemoval() bool { return s == Uninstalling || s == Uninstalled }

// record is the part of a record's JSON that a wait uses.
type record struct {
	Info struct {
		Status           Status    `json:"status"`
		Description      string    `json:"description"`
		Began            timestamp `json:"last_deployed"`
		RollbackRevision int       `json:"rollback_revision"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Version string `json:"version"`
		} `json:"metadata"`
	} `json:"chart"`
	// Namespace is that of the objects that name none. Flux can keep the record in another.
	Namespace string   `json:"namespace"`
	Manifest  string   `json:"manifest"`
	Hooks     hookList `json:"hooks"`
}

type recordedHook struct {
	Path     string `json:"path"`
	Manifest string `json:"manifest"`
	LastRun  struct {
		Started timestamp `json:"started_at"`
		Phase   string    `json:"phase"`
	} `json:"last_run"`
}

// hookList is counted as it is decoded, since a few kilobytes unpack to millions of empty hooks.
type hookList []recordedHook

func (l *hookList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*[]recordedHook)(l))
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if len(*l) == maxHooks {
			return errTooManyHooks
		}
		*l = append(*l, recordedHook{})
		err = json.UnmarshalDecode(decoder, &(*l)[len(*l)-1])
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}

// timestamp is by the clock of the machine that ran Helm.
type timestamp struct{ time.Time }

func (t *timestamp) UnmarshalJSON(text []byte) error {
	if string(text) == `""` { // Helm 3's zero.
		return nil
	}
	return t.Time.UnmarshalJSON(text)
}

func unpack(stored []byte) (*record, error) {
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(stored)))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(unzipped, maxUnpackedBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxUnpackedBytes {
		return nil, errTooLarge
	}
	r := &record{}
	// To refuse repeated names, the decoder would have to keep all those of the chart's values.
	err = json.Unmarshal(text, r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if errors.Is(err, errTooManyHooks) {
		return nil, errTooManyHooks
	} else if err != nil {
		return nil, err
	}
	if r.Info.Status == "" {
		return nil, errors.New("it has no status")
	}
	return r, nil
}

var rollbackDescription = regexp.MustCompile(`^Rollback to (\d+)$`)

// rollbackTo gives the revision that this one restores, or 0. Only recent versions of Helm 4 have a field for it.
func (r *record) rollbackTo() int {
	if found := rollbackDescription.FindStringSubmatch(r.Info.Description); found != nil {
		number, _ := strconv.Atoi(found[1]) // Too large a number is the largest, which is still a rollback.
		return number
	}
	return r.Info.RollbackRevision
}
