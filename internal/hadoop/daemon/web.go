package daemon

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/internal/hadoop/ipc"
)

// newHTTPClient returns a client that uses no proxy and follows no redirect.
func newHTTPClient(timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout: timeout, Transport: &http.Transport{DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Get returns the JSON at a path of the web interface, such as /ws/v1/cluster/nodes.
func (p *Process) Get(path string) ([]byte, error) {
	target, err := url.ParseRequestURI(path)
	if err != nil {
		return nil, err
	}
	target.Scheme, target.Host = "http", p.web.Address().String()
	response, err := p.http.Do(&http.Request{URL: target, Header: http.Header{"Accept": {"application/json"}}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, ipc.MaxFrame))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %.200q", path, response.Status, body)
	}
	return body, err
}

// Metric reads one number from one of the ResourceManager's metrics sources.
func (p *Process) Metric(source, name string) (float64, error) {
	reply, err := p.Get("/jmx?get=" + url.QueryEscape("Hadoop:service=ResourceManager,name="+source+"::"+name))
	value := gjson.GetBytes(reply, "beans.0."+name)
	if err == nil && value.Type != gjson.Number {
		err = fmt.Errorf("%s has no metric %s", source, name)
	}
	return value.Float(), err
}

// Handled returns how many events of a kind, such as NODE_UPDATE, the scheduler has finished with.
func (p *Process) Handled(event string) (int64, error) {
	count, err := p.Metric("GenericEventTypeMetrics for "+rmPackage+"scheduler.event.SchedulerEventType", event+"_event_count")
	return int64(count), err
}
