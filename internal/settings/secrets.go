package settings

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|credential|key|auth|pin\b`)
	// runOn finds where a second setting starts on the line of the first.
	runOn     = regexp.MustCompile(`[^,\s]\s+(-D|--conf\s+)?([\w-]+(\.[\w-]+)+\s*=|(spark|yarn|hadoop|mapreduce|fs|dfs)(\.[\w-]+){2,}[\s:])`)
	firstWord = regexp.MustCompile(`^[\w.%-]*`)
	harmless  = regexp.MustCompile(`^\s*(?i:true|false|-?\d{1,10}(\.\d{1,10})?([kmgtw]b?|m?s)?|\$\{[^}$ ]+\})\s*$`)
)

// MayBeShown reports whether the value of a variable can be expanded into a setting, and so reach
// results. People keep sizes in variables of their own, so those pass if they are plainly not secrets.
func MayBeShown(name, value string) bool {
	if d, _ := find(name); d != nil {
		return d != FairAllocationFile.declaration && d != SparkPoolsFile.declaration // these may be addresses
	}
	return harmless.MatchString(value) && !secretName.MatchString(name)
}

// FileName returns the last name in a path or address on the cluster, which is all of it that can
// apply on this machine. It is empty if there is none, or if that name may hold a host or a password.
func FileName(path string) string {
	path, _, _ = strings.Cut(path, "?")
	name := strings.TrimSpace(path[strings.LastIndexAny(path, `/\`)+1:])
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, "@:") {
		return ""
	}
	return name
}

// fileName declares a path or address in Spark's settings, of which only its [FileName] is kept.
func fileName(key, help string) *Key[string] {
	k := Custom(SparkDefaults, key, "string", "", help, func(text string) (string, error) { return FileName(text), nil })
	k.reformat = true
	return k
}

// Quote returns text that was refused, for a message. If it may hold a secret, only its first word is given.
func Quote(text string) string {
	text = strings.TrimSpace(text)
	if word := firstWord.FindString(text); word != text && (secretName.MatchString(text) || runOn.MatchString(text) || strings.Contains(text, "@")) {
		text = word + "..."
	}
	return fmt.Sprintf("%.80q", text)
}
