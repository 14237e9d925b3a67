// Package jobs has Nix instantiate many values of one entry point.
package jobs

import (
	"encoding/json"
	"fmt"
)

// Entry is what jobs start from. One of Files, Pkgs and Flake is set.
type Entry struct {
	Files []string `json:"files,omitempty"`
	Pkgs  string   `json:"pkgs,omitempty"`
	Flake string   `json:"flake,omitempty"`
	// OwnsNixpkgs says that the project is a nixpkgs. Of any other, only what the project adds is listed.
	OwnsNixpkgs bool `json:"ownsNixpkgs,omitempty"`

	// Args are the --arg and --argstr flags, with their names and values.
	Args []string `json:"-"`
	// Dir is Nix's working directory, and Env holds variables to set.
	Dir string   `json:"-"`
	Env []string `json:"-"`
	// Mark opens the traces that are collected in Answer.Marks.
	Mark string `json:"-"`
}

// Job names one value to instantiate.
type Job struct {
	// Name is for messages only.
	Name string `json:"-"`
	// File is an index into the entry's Files.
	File int `json:"file"`
	// Path is an attribute path in that file, or in the entry's Flake.
	Path []string `json:"path,omitempty"`
	// Call is a file for the callPackage of the entry's Pkgs.
	Call string `json:"call,omitempty"`
	// CUDASupport is passed to a file that takes it, or else in the config of nixpkgs.
	CUDASupport *bool `json:"cudaSupport,omitempty"`
	// Members leads from the set that the other fields name to one of its Members, and so on.
	Members []string `json:"members,omitempty"`
	// Shallow keeps the sets within that set from being entered, and the set itself if it is vast, as rPackages is.
	Shallow bool `json:"shallow,omitempty"`
	// Inspect asks for the Signature of the value, without calling it.
	Inspect bool `json:"inspect,omitempty"`
}

// String names the value, and how CUDA is set for it.
func (j Job) String() string {
	if j.CUDASupport == nil {
		return j.Name
	}
	return fmt.Sprintf("%s (cudaSupport = %t)", j.Name, *j.CUDASupport)
}

// Key is the same for two jobs that ask the same of Nix.
func (j Job) Key() string {
	key, _ := json.Marshal(j) // no field can fail
	return string(key)
}

// Answer is what Nix made of a Job.
type Answer struct {
	Kind Kind `json:"kind"`
	// Drv and Output are a Package's derivation and its chosen output.
	Drv    string `json:"drv"`
	Output string `json:"output"`
	// Members are the names in a Set, or the indexes of a list.
	Members []string `json:"members"`
	// IsNixpkgs marks a Set that is a whole nixpkgs.
	IsNixpkgs bool `json:"isNixpkgs"`
	// Takes are those of the entry's arguments that a Signature has a use for.
	Takes []string `json:"takes"`
	// Error is Nix's message for a Failed job, and Missing the name in its path that does not exist, if that is why.
	Error   string  `json:"-"`
	Missing *string `json:"missing"`
	// Marks are those that this job was the first of its process to evaluate.
	Marks map[string]bool `json:"-"`
}

// Lacking is the answer for a name that does not exist.
func Lacking(name string) Answer {
	return Answer{Kind: Failed, Missing: &name, Error: "attribute '" + name + "' missing"}
}

// Kind sorts answers.
type Kind string

// The kinds of Answer. A member that is itself a set counts as Other, unless recurseIntoAttrs has marked it.
const (
	Package      Kind = "package"
	Set          Kind = "set"
	Other        Kind = "other"
	Signature    Kind = "signature"
	Inapplicable Kind = "inapplicable" // the job's CUDASupport does not suit the file
	Failed       Kind = "failed"
)
