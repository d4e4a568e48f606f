summary: memcached over loopback, driven by memcaslap (90% gets, 10% sets)
needs: {memcached: memcached, memcaslap: libmemcached-tools}
params:
  connections: {default: 16, least: 1, most: 1000, help: open at once}
  requests: {default: 20000, least: 1000, help: in one trial}
# memcached refuses root without -u, and ignores -u for other users.
server: exec memcached -u root -l 127.0.0.1 -p {port} -U 0
# Without -F, memcaslap writes this file to the home folder, which a user may lack.
setup: printf 'key\n64 64 1\nvalue\n1024 1024 1\ncmd\n0 0.1\n1 0.9\n' >{dir}/mix
client: exec memcaslap -F {dir}/mix -s 127.0.0.1:{port} -B -T 1 -c {connections} -x {requests}
metrics:
  rps: {higher: 'TPS: ([0-9]+)'}
fails-if: 'ERROR'
unit: request
units: "{requests}"
throughput: rps
