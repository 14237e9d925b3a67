# The stdenvs and the builders on top of them. Phases are hashed, but only buildCommand runs.
{
  era,
  lib,
  pkgs,
  system,
}:
let
  script = ''
    set -e
    for output in $outputs; do eval "folders=\"\$folders \$$output\""; done
    mkdir $folders
    eval "$buildCommand"
  '';

  instantiate =
    flavour: attrs:
    let
      outputs = attrs.outputs or [ "out" ];
      inputs = lib.genAttrs [ "buildInputs" "nativeBuildInputs" "propagatedBuildInputs" ] (
        list: map lib.getDev (lib.flatten (attrs.${list} or [ ]))
      );
      plain = derivation (
        removeAttrs attrs [ "env" "meta" "passthru" ]
        // attrs.env or { }
        // inputs
        // {
          inherit flavour outputs system;
          __ignoreNulls = true;
          # Spares a process for each build, which would look for remote builders.
          preferLocalBuild = true;
          name = attrs.name or "${attrs.pname}-${attrs.version}";
          builder = "/bin/sh";
          args = [ "-c" script ];
          PATH = "/usr/bin:/bin";
        }
      );
      # Selecting an output, even the default one, sets outputSpecified.
      selected = lib.genAttrs outputs (output: plain.${output} // common // { outputSpecified = true; });
      common =
        selected
        // {
          meta = attrs.meta or { };
          passthru = attrs.passthru or { };
          all = map (output: selected.${output}) outputs;
        }
        // attrs.passthru or { };
    in
    plain // common;

  mkDerivationWith =
    flavour: recipe:
    let
      attrsFor = final: if builtins.isFunction recipe then recipe final else recipe;
      overrideAttrs = change: mkDerivationWith flavour (final: attrsFor final // change (attrsFor final));
    in
    instantiate flavour (lib.fix attrsFor) // { inherit overrideAttrs; };

  platform = {
    inherit system;
    isLinux = true;
    isDarwin = false;
    isx86_64 = true;
    isAarch64 = false;
  };

  stdenvNamed =
    flavour:
    platform
    // era.legacyOnly { inherit lib; }
    // {
      mkDerivation = mkDerivationWith flavour;
      hostPlatform = platform;
      buildPlatform = platform;
      cc = mkDerivation {
        name = "${flavour}-cc";
        passthru.cc = mkDerivation { name = "gcc"; outputs = [ "out" "lib" ]; };
      };
    };

  mkDerivation = mkDerivationWith "stdenv";

  # As in nixpkgs, the first path that has a file wins, and propagated inputs are not followed.
  symlinkJoin =
    attrs:
    mkDerivation (
      attrs
      // {
        buildCommand = ''
          roots=
          for path in $paths; do if [ -d $path ]; then roots="$roots $path/."; fi; done
          if [ -n "$roots" ]; then cp -Rsn --no-preserve=mode $roots $out || true; fi
          eval "$postBuild"
        '';
      }
    );

  compilers = builtins.foldl' (
    names: major:
    let
      stdenv = stdenvNamed "gcc${major}Stdenv";
    in
    names // { "gcc${major}Stdenv" = stdenv; "gcc${major}" = stdenv.cc; }
  ) { };

  fetcher = name: args: mkDerivation { inherit name; request = builtins.toJSON args; };
in
lib.genAttrs [ "stdenv" "stdenvNoCC" "clangStdenv" "stdenv_32bit" "multiStdenv" ] stdenvNamed
// compilers [ "13" "14" ]
// era.during { added = "25.05"; } (compilers [ "15" ])
// era.during { throws = "25.11"; } (compilers [ "9" "10" "11" "12" ])
// era.during { throws = "25.05"; gone = "26.05"; } (compilers [ "7" "8" ])
// era.during { warns = "25.05"; throws = "25.11"; gone = "26.11"; } { buildFHSUserEnv = pkgs.buildFHSEnv; }
// lib.genAttrs [ "fetchurl" "fetchzip" "fetchpatch" "fetchFromGitHub" ] fetcher
// {
  inherit symlinkJoin;
  buildEnv = attrs: symlinkJoin (attrs // { flavour = "buildEnv"; });
  mkShell = pkgs.callPackage ({ stdenv }: attrs: stdenv.mkDerivation ({ name = "shell"; } // attrs)) { };
  buildFHSEnv =
    attrs:
    mkDerivation {
      inherit (attrs) name;
      paths = lib.concatMap (list: attrs.${list} or (_: [ ]) pkgs) [ "targetPkgs" "multiPkgs" ];
    };
  runCommand = name: attrs: phase: mkDerivation (attrs // { inherit name phase; });
  writeText = name: text: mkDerivation { inherit name text; };
  overrideCC = stdenv: cc: stdenv // { inherit cc; };

  buildBazelPackage =
    { fetchAttrs, buildAttrs, ... }@attrs:
    let
      shared = removeAttrs attrs [ "fetchAttrs" "buildAttrs" ] // {
        bazel = attrs.bazel or (if era.legacy then pkgs.bazel else throw "buildBazelPackage needs bazel");
        # bazelTarget raises no error after 22.11; it just builds nothing.
        bazelTargets = attrs.bazelTargets or (lib.optional (era.legacy && attrs ? bazelTarget) attrs.bazelTarget);
      };
    in
    mkDerivation (shared // buildAttrs // { deps = mkDerivation (shared // fetchAttrs); });
}
