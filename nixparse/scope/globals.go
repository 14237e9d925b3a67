package scope

import (
	"slices"
	"strings"
)

// isGlobal reports whether Nix 2.26, with flakes on, binds name in every file.
func isGlobal(name string) bool {
	switch name {
	case "abort", "baseNameOf", "break", "builtins", "derivation", "derivationStrict", "dirOf", "false",
		"fetchGit", "fetchMercurial", "fetchTarball", "fetchTree", "fromTOML", "import", "isNull", "map",
		"null", "placeholder", "removeAttrs", "scopedImport", "throw", "toString", "true":
		return true
	}
	builtin, prefixed := strings.CutPrefix(name, "__")
	return prefixed && slices.Contains(prefixedBuiltins, builtin)
}

// prefixedBuiltins are the remaining builtins, each of which is global as __name.
var prefixedBuiltins = strings.Fields(`
	add addDrvOutputDependencies addErrorContext all any appendContext attrNames attrValues
	bitAnd bitOr bitXor catAttrs ceil compareVersions concatLists concatMap concatStringsSep
	convertHash currentSystem currentTime deepSeq div elem elemAt fetchurl filter filterSource
	findFile flakeRefToString floor foldl' fromJSON functionArgs genList genericClosure getAttr
	getContext getEnv getFlake groupBy hasAttr hasContext hashFile hashString head intersectAttrs
	isAttrs isBool isFloat isFunction isInt isList isPath isString langVersion length lessThan
	listToAttrs mapAttrs match mul nixPath nixVersion parseDrvName parseFlakeRef partition path
	pathExists readDir readFile readFileType replaceStrings seq sort split splitVersion storeDir
	storePath stringLength sub substring tail toFile toJSON toPath toXML trace traceVerbose tryEval
	typeOf unsafeDiscardOutputDependency unsafeDiscardStringContext unsafeGetAttrPos warn zipAttrsWith
`)
