package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"allocbench/internal/input"
	"allocbench/internal/settings"
)

// Installation is what runs a ResourceManager.
type Installation struct {
	Java string
	Jars []string
	Home string // $HADOOP_HOME, if the jars are from there
}

const mavenTimeout = 15 * time.Minute

// Find locates Java and the jars of a release: under $HADOOP_HOME if that is set, and otherwise
// through Maven, whose answer it caches. It calls say before anything slow.
func Find(ctx context.Context, version settings.Version, say func(string)) (Installation, error) {
	release, err := Release(version)
	if err != nil {
		return Installation{}, err
	}
	in := Installation{Home: os.Getenv("HADOOP_HOME")}
	if in.Java, err = findJava(ctx, version); err != nil {
		return in, err
	}
	if in.Home == "" {
		in.Jars, err = mavenJars(ctx, release, in.Java, say)
	} else if in.Home, err = filepath.Abs(in.Home); err == nil {
		in.Jars, err = homeJars(in.Home, version)
	}
	return in, err
}

// FindWith is Find for more of Hadoop than the ResourceManager: it adds artifacts, and always uses Maven.
func FindWith(ctx context.Context, version settings.Version, say func(string), artifacts ...string) (in Installation, err error) {
	release, err := Release(version)
	if err != nil {
		return in, err
	}
	if in.Java, err = findJava(ctx, version); err == nil {
		in.Jars, err = mavenJars(ctx, release, in.Java, say, artifacts...)
	}
	return in, err
}

// Release returns the release that Maven is asked for when the user names version.
func Release(version settings.Version) (string, error) {
	build := version.Release().Build
	if build == "" {
		return "", input.Errorf("the hadoop target runs Hadoop 2.10 and 3.1 to 3.5, not %s; use one of those, or the model target", version)
	}
	if _, exact := version.Patch(); exact {
		return version.Apache().String(), nil
	}
	return build, nil
}

const serverArtifact = "hadoop-yarn-server-resourcemanager"

// homeJars lists an installation's jars, but not those of its tests, which hold configuration files.
func homeJars(home string, want settings.Version) ([]string, error) {
	var jars []string
	var release string
	for _, folder := range []string{"common", "hdfs", "yarn", "yarn/timelineservice"} {
		for _, lib := range []string{"lib", ""} {
			dir := filepath.Join(home, "share", "hadoop", folder, lib)
			entries, _ := os.ReadDir(dir) // vendors leave some out
			for _, entry := range entries {
				name, isJar := strings.CutSuffix(entry.Name(), ".jar")
				if !isJar || strings.Contains(name, "-tests") {
					continue
				}
				jars = append(jars, filepath.Join(dir, entry.Name()))
				if suffix, ok := strings.CutPrefix(name, serverArtifact+"-"); ok {
					release = suffix
				}
			}
		}
	}
	const advice = "unset HADOOP_HOME to have Maven fetch the jars"
	if release == "" {
		return nil, input.Errorf("HADOOP_HOME is %s, which has no share/hadoop/yarn/%s-*.jar; %s", home, serverArtifact, advice)
	}
	// Defaults differ between release lines, so another line's jars would answer another question.
	have, err := settings.ParseVersion(release)
	patch, exact := want.Patch()
	if havePatch, _ := have.Patch(); err != nil || have.Release().Build != want.Release().Build || exact && havePatch != patch {
		return nil, input.Errorf("HADOOP_HOME holds Hadoop %s, but this run is for %s; give --hadoop that version, or %s", release, want, advice)
	}
	return jars, nil
}

func mavenJars(ctx context.Context, release, java string, say func(string), more ...string) ([]string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cache = filepath.Join(cache, "allocbench")
	list := filepath.Join(cache, strings.Join(append([]string{"hadoop-" + release}, more...), "+")+".classpath")
	if jars, err := readClasspath(list); err == nil {
		return jars, nil
	}
	maven, err := exec.LookPath("mvn")
	if err != nil {
		return nil, errors.New("the hadoop target needs Hadoop's jars; install Maven to fetch them, or set HADOOP_HOME to a Hadoop installation")
	}
	say("Fetching Hadoop " + release + " with Maven. This happens once.")
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	project, err := os.MkdirTemp(cache, "maven")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(project)
	if err := os.WriteFile(filepath.Join(project, "pom.xml"), pom(release, more...), 0o644); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, mavenTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, maven, "--batch-mode", "--quiet", "dependency:build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=classpath")
	command.Dir, command.WaitDelay = project, time.Second
	// Maven gets the Java that was found, unless that is a launcher outside any Java's home.
	if program, err := filepath.EvalSymlinks(java); err == nil {
		home := filepath.Dir(filepath.Dir(program))
		if _, err := os.Stat(filepath.Join(home, "release")); err == nil {
			command.Env = append(command.Environ(), "JAVA_HOME="+home)
		}
	}
	if output, err := command.CombinedOutput(); err != nil {
		first, _, _ := bytes.Cut(bytes.TrimSpace(output), []byte("\n"))
		return nil, fmt.Errorf("fetching Hadoop %s with Maven: %w: %.600s", release, err, first)
	}
	if err := os.Rename(filepath.Join(project, "classpath"), list); err != nil {
		return nil, err
	}
	return readClasspath(list)
}

// pom depends on the server, on the two artifacts that it expects an installation to provide, and on any more.
func pom(release string, more ...string) []byte {
	text := []byte("<project><modelVersion>4.0.0</modelVersion><groupId>allocbench</groupId>" +
		"<artifactId>resourcemanager</artifactId><version>1</version><dependencies>")
	for _, artifact := range append([]string{serverArtifact, "hadoop-common", "hadoop-yarn-server-timelineservice"}, more...) {
		text = fmt.Appendf(text, "<dependency><groupId>org.apache.hadoop</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", artifact, release)
	}
	if strings.HasPrefix(release, "3.1.") { // this line alone expects it of Java, which dropped it in 11
		text = append(text, "<dependency><groupId>javax.activation</groupId><artifactId>activation</artifactId><version>1.1.1</version></dependency>"...)
	}
	return append(text, "</dependencies></project>"...)
}

// readClasspath fails if a jar has since left Maven's repository.
func readClasspath(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	jars := strings.Split(strings.TrimSpace(string(text)), string(os.PathListSeparator))
	for _, jar := range jars {
		if _, err := os.Stat(jar); err != nil {
			return nil, err
		}
	}
	slices.Sort(jars) // Maven's order varies from run to run
	return jars, nil
}
