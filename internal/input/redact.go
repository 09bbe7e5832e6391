package input

import "regexp"

// A password may itself hold "/" or "@", so everything up to the last "@" goes.
var (
	userInURL  = regexp.MustCompile(`(://)[^\s"']*@`)
	queryInURL = regexp.MustCompile(`(://[^\s"'?;]*)[?;][^\s"']*[^\s"':]`)
)

// WithoutCredentials returns text with the user, password and parameters taken out of every URL in it.
func WithoutCredentials(text string) string {
	return queryInURL.ReplaceAllString(userInURL.ReplaceAllString(text, "$1"), "$1")
}
