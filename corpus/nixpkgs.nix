# How the tests see a real nixpkgs tree. See README.md.
tree:
let
  # The trees lack the generated list of Haskell packages. These programs are how CUDA packages reach it.
  withoutHaskell =
    _: prev:
    prev.lib.genAttrs [ "pandoc" "shellcheck" "shellcheck-minimal" ] (
      name:
      prev.emptyDirectory.overrideAttrs (_: {
        inherit name;
        passthru.compiler.bootstrapAvailable = true;
        meta.mainProgram = prev.lib.removeSuffix "-minimal" name;
        meta.platforms = prev.lib.platforms.all;
      })
    );

  lib = import (tree + "/lib");

  text =
    value:
    if lib.isDerivation value then
      value.outPath
    else if builtins.isAttrs value then
      lib.concatStringsSep "\n" (lib.mapAttrsToList (name: member: "${name}=${text member}") value)
    else if builtins.isList value then
      lib.concatMapStringsSep " " text value
    else
      toString value;
in
{
  inherit lib;

  # What <nixpkgs> stands for.
  nixpkgs =
    args:
    import tree (
      args
      // {
        system = "x86_64-linux";
        overlays = [ withoutHaskell ] ++ args.overlays or [ ];
        config = {
          allowUnfree = true;
          allowBroken = true;
          allowInsecurePredicate = _: true;
        }
        // args.config or { };
      }
    );

  # A value as text. A derivation gives its attributes, a line each.
  show = value: if lib.isDerivation value then builtins.seq value.drvPath (text value.drvAttrs) else text value;
}
