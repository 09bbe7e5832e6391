package eventlog

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"allocbench/internal/input"
	"allocbench/internal/testfiles"
)

// rampArrivals are the recording's executors, in milliseconds after the application's start.
var rampArrivals = []int64{5423, 8658, 9014, 10196, 10605, 10666}

const startEvent = `{"Event":"SparkListenerApplicationStart","Timestamp":1000}` + "\n"

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func mustRead(t testing.TB, path string) *Log {
	t.Helper()
	log, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func arrivals(log *Log) []int64 {
	millis := []int64{}
	for _, at := range log.Reached() {
		millis = append(millis, at.Sub(log.Started).Milliseconds())
	}
	return millis
}

// codecs compress in pieces of 32 KB, as Spark does.
var codecs = map[string]func([]byte) []byte{
	"plain": func(data []byte) []byte { return data },
	"gzip": func(data []byte) []byte {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = w.Write(data)
		w.Close()
		return out.Bytes()
	},
	"zstd": func(data []byte) (out []byte) {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		for piece := range slices.Chunk(data, 32<<10) {
			out = encoder.EncodeAll(piece, out)
		}
		return out
	},
	"lz4": func(data []byte) (out []byte) {
		for piece := range slices.Chunk(data, 32<<10) {
			block := make([]byte, lz4.CompressBlockBound(len(piece)))
			n, _ := lz4.CompressBlock(piece, block, nil)
			out = append(out, lz4Magic+"\x25"...)
			for _, field := range []int{n, len(piece), int(lz4Checksum(piece))} {
				out = binary.LittleEndian.AppendUint32(out, uint32(field))
			}
			out = append(out, block[:n]...)
		}
		return out
	},
	"snappy": func(data []byte) []byte {
		out := []byte(snappyMagic + "\x00\x00\x00\x01\x00\x00\x00\x01")
		for piece := range slices.Chunk(data, 32<<10) {
			block := snappy.Encode(nil, piece)
			out = append(binary.BigEndian.AppendUint32(out, uint32(len(block))), block...)
		}
		return out
	},
}

func TestEveryFormGivesTheSameLog(t *testing.T) {
	plain := fixture(t, "dynalloc-ramp")
	plan := `{"Event":"org.apache.spark.sql.Plan","text":"` + strings.Repeat("x", MaxEventSize+bufferSize) + "\"}\n"
	forms := map[string][]byte{
		"lz4-java": fixture(t, "dynalloc-ramp.lz4"), "snappy-java": fixture(t, "dynalloc-ramp.snappy"),
		"joined lz4":    append(codecs["lz4"](plain[:999]), codecs["lz4"](plain[999:])...),
		"joined snappy": append(codecs["snappy"](plain[:999]), codecs["snappy"](plain[999:])...),
		"BOM and CRLF":  []byte("\ufeff" + strings.ReplaceAll(string(plain), "\n", " \r\n\r\n")),
		"spaces":        bytes.ReplaceAll(plain, []byte(`{"Event":`), []byte(`{ "Event": `)),
		"no last LF":    bytes.TrimSpace(plain),
		"huge plan":     append([]byte(plan), plain...),
	}
	for name, compress := range codecs {
		forms[name] = compress(plain)
	}
	for name, data := range forms {
		log := mustRead(t, write(t, t.TempDir(), "log", data))
		if got := arrivals(log); !slices.Equal(got, rampArrivals) || log.CutShort || log.Ended.Sub(log.Started).Milliseconds() != 44397 {
			t.Errorf("%s: executors at %v, cut short %v, ended %v", name, got, log.CutShort, log.Ended)
		}
	}
}

func TestALogCutAnywhereGivesWhatItHolds(t *testing.T) {
	plain := fixture(t, "dynalloc-ramp")
	for name, data := range map[string][]byte{
		"plain": plain, "gzip": codecs["gzip"](plain), "zstd": append(codecs["zstd"](plain[:7000]), codecs["zstd"](plain[7000:])...),
		"lz4": fixture(t, "dynalloc-ramp.lz4"), "snappy": fixture(t, "dynalloc-ramp.snappy"),
	} {
		dir, partial := t.TempDir(), 0
		for size := 0; size < len(data)-40; size += len(data) / 53 {
			log, err := Read(write(t, dir, "log", data[:size]))
			if err != nil {
				if !input.IsError(err) || partial > 0 {
					t.Fatalf("%s cut at %d: %v", name, size, err)
				}
				continue
			}
			partial++
			if got := arrivals(log); !slices.Equal(got, rampArrivals[:len(got)]) || !log.Ended.IsZero() {
				t.Errorf("%s cut at %d: executors at %v, ended %v", name, size, got, log.Ended)
			}
		}
		if log := mustRead(t, write(t, dir, "log", data[:len(data)-40])); !log.CutShort || partial == 0 {
			t.Errorf("%s: cut short %v; %d cut logs were read", name, log.CutShort, partial)
		}
	}
}

func TestRollingFolder(t *testing.T) {
	dir := t.TempDir()
	lines := slices.Collect(bytes.Lines(fixture(t, "dynalloc-ramp")))
	for i, line := range lines { // more than nine, so that text order is wrong
		write(t, dir, fmt.Sprintf("events_%d_app.zstd", i+1), codecs["zstd"](line))
	}
	write(t, dir, ".events_1_app.zstd.crc", []byte("crc"))
	write(t, dir, "appstatus_app.inprogress", nil)
	if log := mustRead(t, dir); !slices.Equal(arrivals(log), rampArrivals) || !log.InProgress || log.CutShort {
		t.Errorf("whole: %+v", log)
	}
	if err := os.Remove(filepath.Join(dir, "events_9_app.zstd")); err != nil {
		t.Fatal(err)
	}
	if log := mustRead(t, dir); !slices.Equal(arrivals(log), rampArrivals[:2]) || !log.CutShort {
		t.Errorf("with a part missing: %+v", log)
	}
	write(t, dir, "events_9_app.zstd.compact", codecs["zstd"](bytes.Join(lines[:9], nil)))
	if log := mustRead(t, dir); !slices.Equal(arrivals(log), rampArrivals) || !log.Compacted {
		t.Errorf("compacted: %+v", log)
	}
}

func TestSparksOwnRollingFolder(t *testing.T) {
	const dir = "testdata/eventlog_v2_local-1798872889659"
	if found, err := Find(dir); err != nil || !slices.Equal(found, []string{dir}) {
		t.Errorf("Find = %v, %v", found, err)
	}
	log := mustRead(t, dir)
	if len(log.Executors) != 0 || log.OnYARN || log.InProgress || log.Ended.IsZero() || log.Settings.Map()["spark.scheduler.mode"] != "FAIR" {
		t.Errorf("got %+v", log)
	}
}

func TestRealYARNLogs(t *testing.T) {
	logs, err := Find(testfiles.Path(t, "real-files/spark-events"))
	if err != nil || len(logs) != 2 {
		t.Fatalf("Find = %v, %v", logs, err)
	}
	if log := mustRead(t, logs[0]); !slices.Equal(arrivals(log), []int64{10310, 11005, 11076}) || !log.OnYARN || log.Hosts() != 3 {
		t.Errorf("static: %v", arrivals(log))
	}
	if got := arrivals(mustRead(t, logs[1])); len(got) != 10 || got[0] != 71342 || got[9] != 90027 {
		t.Errorf("dynamic: %v", got)
	}
}

func TestRemovedExecutorsDoNotCount(t *testing.T) {
	text := startEvent
	for i, kind := range []string{"Added 1", "Removed 1", "Removed 7", "Added 2", "Added 3"} {
		name, id, _ := strings.Cut(kind, " ")
		text += fmt.Sprintf(`{"Event":"SparkListenerExecutor%s","Timestamp":%d,"Executor ID":%q}`+"\n", name, 1001+i, id)
	}
	if got := arrivals(mustRead(t, write(t, t.TempDir(), "log", []byte(text)))); !slices.Equal(got, []int64{1, 5}) {
		t.Errorf("reached 1 and 2 at %v", got)
	}
}

func TestOnlySchedulingKeysLeaveTheLog(t *testing.T) {
	text := `{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"spark.executor.instances":"3",` +
		`"spark.ssl.keyPassword":"secret","spark.master":"spark://secret:7077","benchrun.spark.exit":"9s",` +
		`"spark.scheduler.allocation.file":"hdfs://secret/pools.xml"},"Hadoop Properties":{"spark.executor.cores":"9"}}` + "\n" +
		`{"Event":"SparkListenerApplicationStart","App Name":"secret","User":"secret","Timestamp":1}` + "\n" +
		`{"Event":"SparkListenerExecutorAdded","Timestamp":2,"Executor ID":"secret","Executor Info":{"Host":"secret"}}`
	log := mustRead(t, write(t, t.TempDir(), "log", []byte(text)))
	want := map[string]string{"spark.executor.instances": "3", "spark.scheduler.allocation.file": "pools.xml"}
	if diff := cmp.Diff(want, log.Settings.Map()); diff != "" || strings.Contains(fmt.Sprintf("%+v", log), "secret") {
		t.Errorf("%+v\n%s", log, diff)
	}
}

func TestBadLogs(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "log: no SparkListenerApplicationStart event: it is empty",
		"password=secret\n":     "log:1: not a Spark event log",
		"{\n\"secret\": 1\n}\n": "log:1: not one whole JSON object",
		startEvent + startEvent: "log:2: a second application",
		strings.Replace(startEvent, "1000", `"secret"`, 1):                                         "log:1: the event needs a Timestamp",
		strings.Replace(startEvent, "1000", strings.Repeat("[", MaxEventSize-100), 1) + startEvent: "log:1: not one whole JSON object",

		"ZV\x01":                              "lzf codec is not supported",
		"PK\x03\x04":                          "unzip it first",
		lz4Magic + strings.Repeat("\x25", 13): "larger than the limit of 16 MB",
		lz4Magic + "\x15\x02\x00\x00\x00\x02\x00\x00\x00\x01\x00\x00\x00{}":               "does not match its checksum",
		lz4Magic + strings.Repeat("\x00", 13):                                             "damaged lz4 data",
		`{"Event":"SparkListenerEnvironmentUpdate","` + strings.Repeat("x", MaxEventSize): "log:1: the event is larger than the limit",
	} {
		_, err := Read(write(t, t.TempDir(), "log", []byte(text)))
		if !input.IsError(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, compress := range codecs {
		f.Add(compress([]byte(startEvent + `{"Event":"SparkListenerExecutorAdded","Timestamp":2000,"Executor ID":"1"}`)))
	}
	f.Add([]byte(`{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"spark.master":"yarn-client","spark.executor.cores":"${spark.a}","spark.a":"2"}}
{"Event":"SparkListenerBlockManagerAdded","Block Manager ID":{"Executor ID":"driver"},"Timestamp":1}
` + startEvent + `{"Event":"SparkListenerExecutorAdded","Timestamp":2,"Executor ID":"1","Executor Info":{"Host":"h","Request Time":1}}
{"Event":"SparkListenerExecutorRemoved","Timestamp":3,"Executor ID":"1"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newReader("log")
		if err := r.readPart("log", bytes.NewReader(data)); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !input.IsError(err) {
			t.Fatalf("not reported as bad input: %v", err)
		}
		if log, err := r.finish(); err == nil && len(log.Reached()) > len(log.Executors) {
			t.Fatal("more executors ran than were added")
		}
	})
}

// BenchmarkRead streams a 1 GB log of recorded events, nearly all about tasks. B/op bounds its memory.
func BenchmarkRead(b *testing.B) {
	packed, err := Decompress(bytes.NewReader(fixture(b, "eventlog_v2_local-1798872889659/events_1_local-1798872889659.zstd")))
	if err != nil {
		b.Fatal(err)
	}
	recording, err := io.ReadAll(packed)
	if err != nil {
		b.Fatal(err)
	}
	events := recording[bytes.Index(recording, []byte(`{"Event":"SparkListenerJobStart"`)):]
	for _, name := range []string{"plain", "zstd", "lz4", "snappy", "gzip"} {
		b.Run(name, func(b *testing.B) {
			piece := codecs[name](events)
			pieces := make([]io.Reader, 1<<30/len(events)+1)
			b.SetBytes(int64(len(pieces) * len(events)))
			b.ReportAllocs()
			for b.Loop() {
				for i := range pieces {
					pieces[i] = bytes.NewReader(piece)
				}
				if err := newReader("log").readPart("log", io.MultiReader(slices.Clone(pieces)...)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
