// Package jobs has Nix instantiate many values of one entry point.
package jobs

// Entry is what jobs start from. One of File, Pkgs and Flake is set.
type Entry struct {
	File  string `json:"file,omitempty"`
	Pkgs  string `json:"pkgs,omitempty"`
	Flake string `json:"flake,omitempty"`

	// Args are the --arg and --argstr flags, with their names and values.
	Args []string `json:"-"`
	// Dir is Nix's working directory, and Env holds variables to set.
	Dir string   `json:"-"`
	Env []string `json:"-"`
}

// Job names one value to instantiate.
type Job struct {
	// Name is for messages only.
	Name string `json:"-"`
	// Path is an attribute path in the entry's File or Flake.
	Path []string `json:"path,omitempty"`
	// Call is a file for the callPackage of the entry's Pkgs.
	Call string `json:"call,omitempty"`
	// CUDASupport is passed to Call. It must be given exactly if the file takes it.
	CUDASupport *bool `json:"cudaSupport,omitempty"`
	// Member picks one of the Members of the set that the other fields name.
	Member *string `json:"member,omitempty"`
}

func (j Job) String() string { return j.Name }

// Answer is what Nix made of a Job.
type Answer struct {
	Kind Kind `json:"kind"`
	// Drv and Output are a Package's derivation and its chosen output.
	Drv    string `json:"drv"`
	Output string `json:"output"`
	// Members are the names in a Set, or the indexes of a list.
	Members []string `json:"members"`
	// Error is Nix's message for a Failed job.
	Error string `json:"-"`
}

// Kind sorts answers.
type Kind string

// The kinds of Answer. A member that is itself a set counts as Other.
const (
	Package      Kind = "package"
	Set          Kind = "set"
	Other        Kind = "other"
	Inapplicable Kind = "inapplicable" // the job's CUDASupport does not suit the file
	Failed       Kind = "failed"
)
