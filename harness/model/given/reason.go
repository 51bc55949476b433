package given

import "fmt"

// Reason is why something was not tested, what was assumed, or what a user can do about it. Only reports put it into words.
type Reason struct {
	Code Code     `json:"code,omitempty"`
	Args []Reason `json:"args,omitempty"`
	// Text is set in place of a code for a name, a path or a message of another program.
	Text string `json:"text,omitempty"`
}

// IsZero reports whether there is no reason.
func (r Reason) IsZero() bool { return r.Code == "" && r.Text == "" }

// Code names a kind of reason.
type Code string

// Of makes a reason. Each argument is another reason, or is taken for its text.
func (c Code) Of(args ...any) Reason {
	r := Reason{Code: c}
	for _, arg := range args {
		inner, isReason := arg.(Reason)
		if !isReason {
			inner.Text = fmt.Sprint(arg)
		}
		r.Args = append(r.Args, inner)
	}
	return r
}

// Wording puts a reason into words.
type Wording func(Reason) string
