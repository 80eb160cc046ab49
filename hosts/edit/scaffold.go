package edit

import "halofy-agent/hosts/edit/syntax"

type scaffold = syntax.Scaffold
