package scenario

import (
	"strings"

	"allocbench/internal/input"
	"allocbench/internal/strictyaml"
)

// Select names who is asked about in a trace or snapshot. Where there is neither, or a request is given as
// well, the queue and user are those of the request.
type Select struct {
	origin `yaml:"-"`
	Queue  Names  `yaml:"queue,omitempty,flow"`
	User   Names  `yaml:"user,omitempty,flow"`
	App    string `yaml:"app,omitempty"`
	// All asks about a snapshot's own applications, where nobody is named and no request is given.
	All bool `yaml:"all,omitempty"`
}

// AskAbout is --app. Even with no name, it keeps the default request out of a load that has applications of its own.
func (s *Scenario) AskAbout(app string) {
	_ = s.eachConfig(func(c *Config, isVariant bool) error { // it cannot fail
		if isVariant && c.Select.places == nil {
			return nil
		}
		if c.Select.All = true; strings.TrimSpace(app) != "" {
			c.Select.App = strings.TrimSpace(app)
			c.Select.SetPlace("app", input.Place{File: "--app"})
		}
		return nil
	})
}

// Request returns the application that is measured when a scenario lists none.
func (s Select) Request() App {
	request := App{Queue: s.Queue, User: s.User}
	for _, key := range []string{"queue", "user"} {
		if place, ok := s.places[key]; ok {
			request.SetPlace(key, place)
		}
	}
	return request
}

// submitterField is --queue or --user.
func submitterField(key string) override {
	return func(s *Scenario, value string, at input.Place) error {
		return s.eachConfig(func(c *Config, isVariant bool) error {
			if c.HasRequest() {
				return c.setOnMeasured(key, value, at, isVariant)
			}
			if isVariant && c.Select.places == nil {
				return nil
			}
			return strictyaml.Set(&c.Select, key, value, at)
		})
	}
}
