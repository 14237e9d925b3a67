# Builds a row of components.nix as empty files, each in the output that the layout gives it.
{
  lib,
  stdenv,
  layout,
}:
attrs: row:
let
  outputs = [ "out" ] ++ row.${layout} or [ ];

  preferred =
    file:
    if lib.hasSuffix ".pc" file then
      [ "dev" ]
    else if lib.hasSuffix ".a" file then
      row.archives or [ "static" "lib" ]
    else if lib.hasPrefix "lib/stubs/" file then
      [ "stubs" "lib" ]
    else if lib.hasPrefix "lib/" file then
      [ "lib" ]
    else if lib.hasPrefix "include/" file then
      [ "include" "dev" ]
    else
      lib.optional (lib.hasPrefix "bin/" file) "bin";
  outputOf = file: lib.head (lib.filter (output: lib.elem output outputs) (preferred file ++ [ "out" ]));
  inside = output: file: "$" + "${output}/${file}";

  links = lib.optionalAttrs (layout == "split") (row.splitLinks or { });
  files =
    map (file: inside (outputOf file) file) (row.files ++ [ "LICENSE" ])
    ++ lib.concatLists (lib.mapAttrsToList (output: map (inside output)) links);
in
stdenv.mkDerivation (
  attrs
  // {
    inherit outputs;
    buildCommand = ''
      mkdir -p ${toString (map dirOf files)}
      for file in ${toString files}; do : >$file; done
    '';
  }
)
