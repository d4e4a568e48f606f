summary: sockperf over loopback, with the variant at both ends
needs: {sockperf: sockperf}
params:
  protocol: {default: [tcp, udp], choices: [tcp, udp], help: tcp or udp}
  test:
    default: [rr, bulk]
    choices: [rr, bulk]
    help: rr (a request of 64 bytes and its response) or bulk (messages of 32 KiB, one way)
  seconds: {default: 1, least: 1, most: 3600, help: "of one trial, after 2 idle ones"}
server: |
  [ {protocol} = udp ] || set -- --tcp
  exec sockperf server --ip 127.0.0.1 --port {port} "$@"
client: |
  [ {test} = rr ] && set -- ping-pong --msg-size 64 --full-rtt || set -- throughput --msg-size 32768
  [ {protocol} = udp ] || set -- "$@" --tcp
  exec sockperf "$@" --ip 127.0.0.1 --port {port} --time {seconds}
switch-client: true
read: sockperf
unit: message
count: 'Total Run.*SentMessages=(\d+)|Total of (\d+) messages sent'
warmup: 0
budget: 5m
