# Completion for bash.
_anywarp() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
  if ((COMP_CWORD == 1)); then
    choices="$("$1" --help | sed -n 's/^  \([a-z]*\)  *[A-Z].*/\1/p') --help --version"
  elif [[ $previous == --device ]]; then
    choices="auto cpu gpu"
  elif [[ $previous == cache ]]; then
    choices="clear path"
  elif [[ $word == -* ]]; then
    # The command's own options, and nvcc's where its usage line takes them.
    local help
    help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
    choices="$(grep -E '^(Usage|  --)' <<<"$help" | grep -oE -- '--[a-z][-a-z]*' | sort -u) --help"
    if [[ $help == *NVCC* ]]; then
      choices+=" $("$1" cc --help | sed -n '/refused/q; /^  -[^-]/p')"
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -o bashdefault -F _anywarp anywarp
