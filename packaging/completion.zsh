#compdef anywarp
if ((CURRENT == 2)); then
  compadd -- ${(f)"$($words[1] --help | sed -n 's/^  \([a-z]*\)  *[A-Z].*/\1/p')"} --help --version
elif [[ $words[CURRENT-1] == --device ]]; then
  compadd auto cpu gpu
elif [[ $words[CURRENT-1] == cache ]]; then
  compadd clear path
else
  _files
fi
