# Answers a job (see ask.go and survey.go) about the nixpkgs at entry.path. It instantiates nothing.
{ entry, args, ... }:

let
  inherit (builtins)
    attrNames
    filter
    functionArgs
    isAttrs
    isFunction
    match
    seq
    trace
    tryEval
    ;

  # The answers are kept, so nothing of the user's or of this machine may colour them.
  neutral = {
    system = "x86_64-linux";
    overlays = [ ];
    config = {
      allowUnfree = true;
      allowBroken = true;
      allowInsecurePredicate = _: true;
    };
  };
  imported = import (/. + entry.path);
  # A file that wraps nixpkgs keeps its own choices.
  importWith =
    config:
    if !isFunction imported then
      imported
    else if functionArgs imported ? localSystem then
      imported (neutral // { config = neutral.config // config; } // args)
    else
      imported args;
  pkgs = importWith { };
  # It is evaluated only to confirm a fault that may come of CUDA being off.
  pkgsWithCUDA = importWith { cudaSupport = true; };

  below = builtins.foldl' (set: name: set.${name} or null);
  isPackage = value: isAttrs value && value.type or null == "derivation";
  namesLike = pattern: set: filter (name: match pattern name != null) (attrNames set);
  orElse =
    fallback: value:
    let
      tried = tryEval value;
    in
    if tried.success then tried.value else fallback;
  versionOf = value: orElse "" (toString (value.version or ""));

  survey =
    job:
    if isAttrs pkgs && pkgs ? lib.version && pkgs ? callPackage then
      {
        inherit (pkgs.lib) version;
        root = toString (pkgs.path or "");
        names = namesLike job.list pkgs;
      }
    else
      { };

  # `throw` is caught here, since its message is of no use and would cost another process.
  offer =
    name:
    let
      value = pkgs.${name};
      isCUDASet = match "cudaPackages.*" name != null;
    in
    if !pkgs ? ${name} || !(tryEval value).success then
      { }
    else
      {
        exists = true;
        version = if isCUDASet then value.cudaMajorMinorVersion or (versionOf (value.cudatoolkit or { })) else versionOf value;
        # Each set takes Nix a tenth of a second to tell this. Where they differ, they also name their versions.
        cudnn = if name == "cudaPackages" then versionOf (value.cudnn or { }) else "";
        names = if isCUDASet then namesLike "cudnn_[0-9_]+" value else [ ];
      };

  # Tells how far a job came, and so which step an error or a warning belongs to.
  reach = stage: trace "${entry.marker}${stage}";

  isSupplied =
    name:
    let
      probe = {
        __functor = _: given: { inherit given; };
        __functionArgs.${name} = true;
      };
    in
    pkgs.lib ? setFunctionArgs && (pkgs.callPackage probe { }).given ? ${name};

  describe =
    value:
    let
      # A component that its CUDA version lacks is a placeholder, whose outputs say nothing.
      isPlaceholder = match ".*unsupported.*" (toString (value.name or "")) != null;
    in
    seq value (
      reach "value" {
        exists = true;
        # Asking for these is what makes a deprecated package warn.
        outputs = if isPackage value && !isPlaceholder then value.outputs or [ "out" ] else null;
      }
    );

  # These are the two ways in which a package refuses a Python, and both fail before anything is instantiated.
  attempt =
    value:
    if isPackage value then
      reach "value" (seq (if value.disabled or false == true then value.drvPath else value.src or null) { })
    else
      { };

  # Only a call shows whether a function has `...`. One that has not fails, and says why.
  takes =
    package: argument:
    let
      named = package.override.__functionArgs or (functionArgs package.override);
    in
    if !package ? override then
      { }
    else if named ? ${argument} then
      { exists = true; }
    else
      reach "value" (seq (package.override { ${argument} = null; }) { });

  banOf =
    value:
    if !isPackage value then
      ""
    else if value.meta.platforms or null == [ ] then
      "unavailable"
    else if value.meta.broken or false == true then
      "broken"
    else if value.meta.knownVulnerabilities or [ ] != [ ] then
      "insecure"
    else
      "";

  # `throw` is caught here, since another job reports it.
  sureBan =
    path:
    let
      ban = orElse "" (banOf (below pkgs path));
    in
    {
      ban = if ban != "" && ban == banOf (below pkgsWithCUDA path) then ban else "";
    };

  question =
    job:
    let
      set = below pkgs job.set;
      topic = job.topic or "";
    in
    if !isAttrs set then
      { }
    else
      reach "set" (
        if job ? argument then
          takes (set.${job.name} or { }) job.argument
        else if topic == "ban" then
          sureBan (job.set ++ [ job.name ])
        else if topic == "refusal" then
          attempt (set.${job.name} or null)
        else if topic == "member" && isPackage set then
          { exists = set ? ${job.name} || below pkgsWithCUDA job.set ? ${job.name}; }
        else if set ? ${job.name} then
          describe set.${job.name}
        else
          { supplied = job.set == [ ] && isSupplied job.name; }
      );
in
job:
if job ? list then
  survey job
else if job ? offer then
  offer job.offer
else
  question job
