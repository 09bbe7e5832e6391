package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/tidwall/gjson"

	"allocbench/internal/hadoop/ipc"
)

// newHTTPClient returns a client that uses no proxy and follows no redirect.
func newHTTPClient(web *ipc.Endpoint) *http.Client {
	dial := func(context.Context, string, string) (net.Conn, error) { return web.Connect() }
	return &http.Client{
		Timeout: web.Timeout, Transport: &http.Transport{DialContext: dial, DisableCompression: true},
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

var errNoMetric = errors.New("it has no metric")

// Metric reads one number from one of the ResourceManager's metrics sources.
func (p *Process) Metric(source, name string) (float64, error) {
	path := "/jmx?get=" + url.QueryEscape("Hadoop:service=ResourceManager,name="+source+"::"+name)
	reply, err := p.Get(path)
	if err != nil { // an older release loses its metrics for a moment while it rebuilds their cache
		time.Sleep(20 * time.Millisecond)
		reply, err = p.Get(path)
	}
	value := gjson.GetBytes(reply, "beans.0."+name)
	if err == nil && value.Type != gjson.Number {
		err = fmt.Errorf("%w %s in %s", errNoMetric, name, source)
	}
	return value.Float(), err
}
