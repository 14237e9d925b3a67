# What a question of the harness has in scope. See README.md.
{
  release,
  cudaSupport,
  poisonCuda,
  fatalWarnings,
}:
let
  nixpkgsAt =
    release: args:
    import ./model {
      inherit release poisonCuda fatalWarnings;
      config = { inherit cudaSupport; } // args.config or { };
      overlays = args.overlays or [ ];
    };
  nixpkgs = nixpkgsAt release;
  pkgs = nixpkgs { };
  inherit (pkgs) lib;

  # Like import, but <nixpkgs> and the flake inputs are the model, here and in whatever the file imports.
  load =
    source:
    if builtins.isFunction source then
      source
    else if source ? legacyPackages then
      nixpkgsAt source.release
    else
      scopedImport {
        import = load;
        __findFile = _: _: nixpkgs;
      } source;

  flakeInput = release: {
    inherit lib release;
    legacyPackages.x86_64-linux = nixpkgsAt release { };
  };

  # The model that stands for an address. An address without a release follows the target.
  releaseIn =
    url:
    let
      named = builtins.match ".*-([0-9]{2}\\.[0-9]{2})" url;
    in
    if named == null then
      release
    else if lib.versionOlder (lib.head named) "24.11" then
      "legacy"
    else
      lib.head named;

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

  # A flake's outputs, with a model for each of its inputs.
  flake =
    file:
    let
      declared = lib.mapAttrs (_: input: flakeInput (releaseIn input.url)) ((load file).inputs or { });
      inputs = declared // lib.optionalAttrs (declared == { } || declared ? nixpkgs) { nixpkgs = flakeInput release; };
    in
    lib.fix (self: (load file).outputs (inputs // { inherit self; }));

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
