// Package rest reads from the REST endpoint of a cluster that flinklab did not start. It sends only GET, to one address.
package rest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"flinklab/harness/badinput"
)

// The variables that hold credentials.
const (
	TokenVariable    = "FLINKLAB_TOKEN"
	UserVariable     = "FLINKLAB_USER"
	PasswordVariable = "FLINKLAB_PASSWORD"
)

// The limits on one request.
const (
	DefaultTimeout = 10 * time.Second
	MaxReply       = 16 << 20
	maxRedirects   = 5
)

// The failures that a caller may want to tell from others.
var (
	ErrNotFound = errors.New("the answer is 404 Not Found")
	ErrDeadline = errors.New("there was no whole answer in time")
)

// Options say where the endpoint is, and how to get in.
type Options struct {
	URL     string
	CAFile  string // certificates to trust beside the machine's
	Timeout time.Duration

	Token, User, Password string
}

// Client asks one endpoint. It is safe for concurrent use.
type Client struct {
	base    *url.URL
	options Options
	http    *http.Client
}

// New checks the options, and sends nothing. Every error is the user's to fix.
func New(options Options) (*Client, error) {
	base, err := parse(options.URL)
	if err != nil {
		return nil, err
	}
	if password, given := base.User.Password(); given {
		options.Password = password
	}
	if base.User != nil {
		options.User, base.User = base.User.Username(), nil
	}
	options.Token = strings.TrimSpace(options.Token) // One that was read from a file ends with a line break.
	switch {
	case options.Token != "" && options.Password != "":
		return nil, badinput.Errorf("both a token and a password are given: unset %s or %s", TokenVariable, PasswordVariable)
	case options.Password != "" && options.User == "":
		return nil, badinput.Errorf("%s needs a user: set %s", PasswordVariable, UserVariable)
	case options.Timeout <= 0:
		return nil, badinput.Errorf("--timeout has to be more than 0")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 8
	if options.CAFile != "" {
		roots, err := trusting(options.CAFile)
		if err != nil {
			return nil, badinput.Wrap(err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	c := &Client{base: base, options: options}
	c.http = &http.Client{Transport: transport, CheckRedirect: c.checkRedirect}
	return c, nil
}

// parse also takes an address as a browser shows it, and one without a scheme. Its errors do not quote it, as it may hold a password.
func parse(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, badinput.Errorf("the address is not an http or https URL; give that of Flink's web page, such as http://localhost:8081")
	}
	base.Fragment = ""
	return base, nil
}

func trusting(file string) (*x509.CertPool, error) {
	certificates, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err == nil && !roots.AppendCertsFromPEM(certificates) {
		err = fmt.Errorf("%s holds no certificate in PEM format", file)
	}
	return roots, err
}

// Address is the endpoint, without the parts that may hold credentials.
func (c *Client) Address() string { return shown(c.base) }

func shown(address *url.URL) string {
	path, _, _ := strings.Cut(address.EscapedPath(), ";") // A login page may keep a session's id there.
	return address.Scheme + "://" + address.Host + strings.TrimRight(path, "/")
}

// checkRedirect keeps every request, and so the credentials, on the scheme, host and port that the user named.
func (c *Client) checkRedirect(request *http.Request, earlier []*http.Request) error {
	switch {
	case request.URL.Scheme != c.base.Scheme || !strings.EqualFold(request.URL.Host, c.base.Host):
		return fmt.Errorf("it redirects to another address, %s, which flinklab does not follow. "+
			"If that is a login, %s; if it is the cluster, give its address", shown(request.URL), howToLogIn)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	return nil
}

const howToLogIn = "set " + TokenVariable + ", or " + UserVariable + " and " + PasswordVariable

// Read passes the body of a reply to a function, within the deadline. No error quotes a body, which could hold anything.
func (c *Client) Read(ctx context.Context, path string, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	err := c.read(ctx, path, read)
	if failed, is := errors.AsType[*url.Error](err); is {
		err = failed.Err // The rest is the URL, with its query.
	}
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = fmt.Errorf("%w; --timeout gives it more than %s", ErrDeadline, c.options.Timeout)
	case untrusted:
		err = fmt.Errorf("%w; --ca names a file with the certificate to trust", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the answer is cut off")
	}
	return fmt.Errorf("GET %s: %w", path, err)
}

var yarnApplication = regexp.MustCompile(`/proxy/(?:redirect/)?(application_\d+_\d+)`)

func (c *Client) read(ctx context.Context, path string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.JoinPath(path).String(), nil)
	if err != nil {
		return err
	}
	if c.options.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.Token)
	} else if c.options.User != "" {
		request.SetBasicAuth(c.options.User, c.options.Password)
	}
	// A secured YARN warns all but an application's owner with a page, unless this cookie says that they mean to go on.
	if id := yarnApplication.FindStringSubmatch(c.base.Path); id != nil {
		request.AddCookie(&http.Cookie{Name: "checked_" + id[1], Value: "true"})
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	status := fmt.Sprintf("the answer is %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	switch reply.StatusCode {
	case http.StatusOK:
		return read(reply.Body)
	case http.StatusNotFound:
		return ErrNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		if request.Header.Get("Authorization") != "" {
			return errors.New(status + ", so the credentials were not accepted")
		}
		return errors.New(status + "; " + howToLogIn)
	}
	return errors.New(status)
}

// JSON gets a reply that has to be JSON.
func (c *Client) JSON(ctx context.Context, path string) (body []byte, err error) {
	err = c.Read(ctx, path, func(reader io.Reader) (err error) {
		body, err = io.ReadAll(io.LimitReader(reader, MaxReply+1))
		switch {
		case err != nil:
			return err
		case len(body) > MaxReply:
			return fmt.Errorf("the answer is larger than the limit of %d MiB", MaxReply>>20)
		case json.Valid(body):
			return nil
		case strings.HasPrefix(strings.TrimLeft(string(body), "\uFEFF \t\r\n"), "<"):
			return errors.New("the answer is a web page, and not Flink's JSON. If it is a login page, " + howToLogIn + "; otherwise check the path")
		}
		return errors.New("the answer is not JSON, or is cut off")
	})
	return body, err
}
