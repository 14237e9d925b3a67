# What a question of the harness has in scope. See README.md.
{
  release,
  cudaSupport,
  poisonCuda,
  fatalWarnings,
}:
let
  nixpkgs =
    args:
    import ./model {
      inherit release poisonCuda fatalWarnings;
      config = { inherit cudaSupport; } // args.config or { };
      overlays = args.overlays or [ ];
    };
  pkgs = nixpkgs { };
  inherit (pkgs) lib;

  # Like import, but <nixpkgs> and the flake input are the model, here and in whatever the file imports.
  load =
    source:
    if builtins.isFunction source then
      source
    else if source ? legacyPackages then
      nixpkgs
    else
      scopedImport {
        import = load;
        __findFile = _: _: nixpkgs;
      } source;

  callWith =
    args: file:
    let
      value = load file;
      offered = builtins.intersectAttrs (builtins.functionArgs value) { inherit cudaSupport; };
    in
    if builtins.isFunction value then pkgs.python3Packages.callPackage value (offered // args) else value;

  digest =
    value:
    if lib.isDerivation value then
      {
        inherit (value) drvPath outputName;
        meta = digest value.meta;
        passthru = lib.mapAttrs (_: x: if lib.isDerivation x then x.outPath else digest x) value.passthru;
      }
    else if builtins.isAttrs value then
      lib.mapAttrs (_: digest) (removeAttrs value [ "override" ])
    else if builtins.isList value then
      map digest value
    else if builtins.isFunction value then
      "function"
    else if builtins.isPath value then
      baseNameOf value
    else
      value;

  # Asking about a path with the context of its string makes Nix build it first.
  pathsIn =
    value:
    let
      text = toString value;
      matches = lib.filter builtins.isList (builtins.split "(${builtins.storeDir}/[^][:space:]:,;'\"()]+)" text);
    in
    map (match: builtins.appendContext (lib.head match) (builtins.getContext text)) matches;
in
{
  inherit callWith cudaSupport digest lib load pkgs;
  call = callWith { };

  # A flake's outputs, with the model as its input nixpkgs.
  flake =
    file:
    lib.fix (
      self:
      (load file).outputs {
        inherit self;
        nixpkgs = {
          inherit lib;
          legacyPackages.x86_64-linux = pkgs;
        };
      }
    );

  # The attributes that an overlay sets.
  overlay = file: builtins.intersectAttrs (load file pkgs pkgs) (pkgs.extend (load file));

  # Whether file is below one of the store paths in value; for ".", whether all those paths exist.
  reaches =
    value: file:
    if file == "." then
      pathsIn value != [ ] && lib.all builtins.pathExists (pathsIn value)
    else
      lib.any (root: builtins.pathExists "${root}/${file}") (pathsIn value);

  # The names of the files below the store paths in value.
  filesBelow =
    value:
    let
      walk =
        prefix: folder:
        lib.flatten (
          lib.mapAttrsToList (
            name: type: if type == "directory" then walk "${prefix}${name}/" "${folder}/${name}" else prefix + name
          ) (builtins.readDir folder)
        );
    in
    lib.attrNames (lib.genAttrs (lib.concatMap (walk "") (lib.filter builtins.pathExists (pathsIn value))) lib.id);
}
