package releases

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"allocbench/internal/input"
)

// Version names a Hadoop release. The zero value is [Default].
type Version struct {
	major, minor, patch int
	hasPatch            bool
	vendor              string // the name of a vendor's row; the numbers are then those of the release that it is built from
}

// Default is the release whose rules apply when none is named.
var Default = Line(3, 4)

// Line returns a version without a patch level, which has the behaviour of the line's first release.
func Line(major, minor int) Version { return Version{major: major, minor: minor} }

func exact(major, minor, patch int) Version {
	return Version{major: major, minor: minor, patch: patch, hasPatch: true}
}

// A vendor's suffix, as in 3.3.6-amzn-1 or 3.1.1.7.1.7.0-551, is allowed and dropped.
var syntax = regexp.MustCompile(`^v?(\d)\.(\d{1,2})(?:\.(?:x|(\d{1,3})(?:[.-].*)?))?$`)

// Parse reads a release from 2.6 to 3.5, with or without its patch level. Empty is the default.
func Parse(text string) (Version, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Default, nil
	}
	for _, row := range table {
		if strings.EqualFold(text, row.from.vendor) {
			return row.from, nil
		}
	}
	if parts := syntax.FindStringSubmatch(text); parts != nil {
		v := Version{hasPatch: parts[3] != ""}
		v.major, _ = strconv.Atoi(parts[1])
		v.minor, _ = strconv.Atoi(parts[2])
		v.patch, _ = strconv.Atoi(parts[3])
		if v.major == 2 && v.minor >= 6 && v.minor <= 10 || v.major == 3 && v.minor <= 5 {
			return v, nil
		}
	}
	return Version{}, input.Errorf("unknown Hadoop version %q; name a release from 2.6 to 3.5, such as 3.3 or 3.3.6", text)
}

// Before reports whether v is an earlier release than w. It is for the dates of keys and defaults;
// other differences are facts of a [Release].
func (v Version) Before(w Version) bool {
	v = cmp.Or(v, Default)
	return cmp.Or(v.major-w.major, v.minor-w.minor, v.patch-w.patch) < 0
}

// Patch returns the patch level, if one was given.
func (v Version) Patch() (level int, known bool) { return v.patch, v.hasPatch }

// Rules returns the release whose scheduling rules stand in for v's.
func (v Version) Rules() Version { return v.Release().Rules }

func (v Version) String() string {
	if v = cmp.Or(v, Default); v.hasPatch {
		return cmp.Or(v.vendor, fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.patch))
	}
	return fmt.Sprintf("%d.%d", v.major, v.minor)
}

// MarshalText implements [encoding.TextMarshaler].
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = Parse(string(text))
	return err
}
