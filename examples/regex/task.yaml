goal: Write one POSIX extended regular expression that matches the whole of what is described, and nothing else.
examples:
  - input: A time of day, from 00:00 to 23:59
    answer: '([01][0-9]|2[0-3]):[0-5][0-9]'
score: sh score.sh
