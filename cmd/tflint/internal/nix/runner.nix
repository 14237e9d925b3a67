# Has a driver answer the jobs of one request (see process.go), and reports on each through `trace`, so
# that the answers given so far outlive an error that ends Nix. All other arguments are the user's.
{ tflintNixRequest, ... }@given:

let
  request = builtins.fromJSON (builtins.readFile tflintNixRequest);
  tell = message: builtins.trace "${request.token} ${builtins.toJSON message}";

  answer = import (/. + request.driver) {
    inherit (request) entry;
    args = removeAttrs given [ "tflintNixRequest" ];
    note = text: tell { note = text; };
  };

  run = index: tell { start = index; } (tell { answer = answer (builtins.elemAt request.jobs index); } null);
in
{
  one = run;
  all = builtins.foldl' (_: run) null (builtins.genList (index: index) (builtins.length request.jobs));
}
