package lsp

import "encoding/json"

// The part of the Language Server Protocol 3.17 that the server uses.

const (
	codeNotInitialized = -32002

	severityError   = 1
	severityWarning = 2

	kindQuickFix = "quickfix"
	kindFixAll   = "source.fixAll"
)

// A change of 1 asks for the whole text each time.
const serverCapabilities = `{
	"positionEncoding": "utf-16",
	"textDocumentSync": {"openClose": true, "change": 1, "save": true},
	"codeActionProvider": {"codeActionKinds": ["` + kindQuickFix + `", "` + kindFixAll + `"]}
}`

type initializeParams struct {
	Capabilities clientCapabilities
}

type clientCapabilities struct {
	Workspace struct {
		WorkspaceEdit struct{ DocumentChanges bool }
	}
	TextDocument struct {
		CodeAction struct{ DisabledSupport bool }
	}
}

type initializeResult struct {
	Capabilities json.RawMessage `json:"capabilities"`
	ServerInfo   serverInfo      `json:"serverInfo"`
}

type serverInfo struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type logMessageParams struct {
	Type    int    `json:"type"`
	Message string `json:"message"`
}

// syncParams serves didOpen, didChange and didClose.
type syncParams struct {
	TextDocument struct {
		URI, Text string
		Version   int
	}
	ContentChanges []struct {
		Range *textRange
		Text  string
	}
}

// position counts from zero, and its character in UTF-16 code units.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

type diagnostic struct {
	Range    textRange `json:"range"`
	Severity int       `json:"severity"`
	Code     string    `json:"code,omitempty"`
	Source   string    `json:"source"`
	Message  string    `json:"message"`
}

type publishDiagnosticsParams struct {
	URI         string       `json:"uri"`
	Version     *int         `json:"version,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics"`
}

type codeActionParams struct {
	TextDocument struct{ URI string }
	Range        textRange
	Context      struct {
		Only []string
		// Diagnostics may come from other servers too.
		Diagnostics []struct {
			Range  textRange
			Source string
		}
	}
}

type codeAction struct {
	Title       string         `json:"title"`
	Kind        string         `json:"kind"`
	Diagnostics []diagnostic   `json:"diagnostics,omitempty"`
	IsPreferred bool           `json:"isPreferred,omitempty"`
	Disabled    *disabled      `json:"disabled,omitempty"`
	Edit        *workspaceEdit `json:"edit,omitempty"`
}

type disabled struct {
	Reason string `json:"reason"`
}

type workspaceEdit struct {
	Changes         map[string][]textEdit `json:"changes,omitempty"`
	DocumentChanges []documentEdit        `json:"documentChanges,omitempty"`
}

type documentEdit struct {
	TextDocument versionedDocument `json:"textDocument"`
	Edits        []textEdit        `json:"edits"`
}

type versionedDocument struct {
	URI string `json:"uri"`
	// Version is null for a file that is not open.
	Version *int `json:"version"`
}

type textEdit struct {
	Range   textRange `json:"range"`
	NewText string    `json:"newText"`
}
