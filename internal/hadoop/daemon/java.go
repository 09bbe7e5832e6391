package daemon

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"allocbench/internal/settings"
)

// systemJavas match the homes of the Javas that are installed for all users.
var systemJavas = []string{"/usr/lib/jvm/*", "/opt/conda/envs/*", "/Library/Java/JavaVirtualMachines/*/Contents/Home"}

// javaCandidates lists the programs to try, the user's own choice first.
func javaCandidates() (programs []string) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		programs = append(programs, filepath.Join(home, "bin", "java"))
	}
	programs = append(programs, "java")
	patterns := slices.Clone(systemJavas)
	under := func(root string, folders ...string) {
		for _, folder := range folders {
			if root != "" {
				patterns = append(patterns, filepath.Join(root, folder))
			}
		}
	}
	under(os.Getenv("CONDA_PREFIX"), ".", "envs/*")
	under(os.Getenv("MAMBA_ROOT_PREFIX"), "envs/*")
	under(os.Getenv("SDKMAN_DIR"), "candidates/java/*")
	home, _ := os.UserHomeDir()
	under(home, ".sdkman/candidates/java/*", ".conda/envs/*", "micromamba/envs/*", "miniconda3/envs/*", "miniforge3/envs/*", "anaconda3/envs/*")
	for _, pattern := range patterns {
		found, _ := filepath.Glob(filepath.Join(pattern, "bin", "java")) // a malformed pattern matches nothing
		programs = append(programs, found...)
	}
	return programs
}

// findJava returns the first installed Java that suits a release.
func findJava(ctx context.Context, version settings.Version) (string, error) {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		if _, err := exec.LookPath(filepath.Join(home, "bin", "java")); err != nil { // Maven would fail on it too
			return "", fmt.Errorf("JAVA_HOME is %s, which has no bin/java; install Java 17 there, or unset it", home)
		}
	}
	r := version.Release()
	var unsuitable []string
	for _, candidate := range javaCandidates() {
		java, err := exec.LookPath(candidate)
		if err != nil {
			continue
		}
		major, err := javaMajor(ctx, java)
		switch {
		case err != nil:
			unsuitable = append(unsuitable, err.Error()+"; ")
		case major < r.MinJava || r.MaxJava > 0 && major > r.MaxJava:
			unsuitable = append(unsuitable, fmt.Sprintf("%s is Java %d; ", java, major))
		default:
			return filepath.Abs(java)
		}
	}
	return "", fmt.Errorf("found no Java on which benchrun can run Hadoop %s: %sinstall Java 17, and put it on PATH or set JAVA_HOME",
		version, strings.Join(unsuitable, ""))
}

var javaVersion = regexp.MustCompile(`version "(?:1\.)?(\d+)`)

func javaMajor(ctx context.Context, java string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, java, "-version")
	command.Env, command.WaitDelay = environment(""), time.Second
	output, err := command.CombinedOutput()
	match := javaVersion.FindSubmatch(output)
	if err != nil || match == nil {
		return 0, fmt.Errorf("%s -version printed %.200q", java, output)
	}
	return strconv.Atoi(string(match[1]))
}
