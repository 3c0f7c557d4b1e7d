# What the tests ask of a JSON report. Use: jq -L tests/lib 'include "report"; ...'

def near($wanted; $tolerance): . != null and (. - $wanted | fabs) <= $tolerance * $wanted;
def found($code): any(.findings[]; .code == $code);
def message($code): [.findings[] | select(.code == $code).message] | join(" ");
def threads: [.processes[].threads[]];
def region($name): .regions[] | select(.name == $name);
def compute: [.phases[] | select(.kind == "compute")];

# A claim that yields nothing, as about a region that is missing, does not hold.
def holds(claims): [claims] | length > 0 and all(. == true);
