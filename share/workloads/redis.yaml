summary: redis-server, driven by redis-benchmark
needs: {redis-server: redis-server, redis-benchmark: redis-tools}
params:
  test: {default: get, choices: [get, set], help: get or set}
  pipeline: {default: [1, 16], least: 1, most: 10000, help: requests that are sent together}
  connections: {default: 50, least: 1, most: 1000, help: of the client}
  size: {default: 64, least: 1, most: 1048576, help: "of a value, in bytes"}
  batches: {default: 40000, least: 10, help: "in one trial, each of 'pipeline' requests"}
server: exec redis-server --bind 127.0.0.1 --port {port} --dir {dir} --save '' --appendonly no
ready: redis-cli -p {port} ping | grep PONG
load: head -c {size} /dev/zero | tr '\0' x | redis-cli -p {port} -x set key:__rand_int__ | grep OK
client: |
  exec redis-benchmark -p {port} -t {test} -P {pipeline} -c {connections} -d {size} \
    -n $(({batches} * {pipeline}))
read: redis-benchmark
unit: request
units: "{batches} * {pipeline}"
throughput: rps
budget: 2m

counted:
  params: {batches: 2000, connections: 1}
  sized-by: batches

# redis-benchmark waits for each reply before it sends again, and so hides a stall.
at-rate:
  needs: {sysbench: sysbench}
  params:
    rate: {least: 1, most: 1000000, help: "requests a second; latency counts from when each was due"}
    seconds: {default: 2, least: 1, most: 3600, help: "of one trial, with a rate"}
  prepare: |
    cat >{dir}/client.lua <<'END'
    local ffi = require "ffi"
    ffi.cdef [[
      struct address { uint16_t family; uint8_t port[2], host[4], rest[8]; };
      int socket(int, int, int);
      int connect(int, const struct address *, unsigned);
      long write(int, const char *, size_t);
      long recv(int, char *, size_t, int);
    ]]
    local AF_INET, SOCK_STREAM, MSG_WAITALL = 2, 1, 256
    local key = "$16\r\nkey:__rand_int__\r\n"
    local value = "$" .. {size} .. "\r\n" .. string.rep("x", {size}) .. "\r\n"
    local request, reply = "*2\r\n$3\r\nGET\r\n" .. key, value
    if "{test}" == "set" then request, reply = "*3\r\n$3\r\nSET\r\n" .. key .. value, "+OK\r\n" end
    local fd, buffer = nil, ffi.new("char[?]", #reply)

    function thread_init()
      local to = ffi.new("struct address", AF_INET, {{port} / 256, {port} % 256}, {127, 0, 0, 1})
      fd = ffi.C.socket(AF_INET, SOCK_STREAM, 0)
      assert(ffi.C.connect(fd, to, ffi.sizeof(to)) == 0, "cannot connect")
    end

    function event()
      assert(ffi.C.write(fd, request, #request) == #request, "cannot send")
      assert(ffi.C.recv(fd, buffer, 1, 0) == 1 and buffer[0] == reply:byte(), "refused")
      assert(ffi.C.recv(fd, buffer, #reply - 1, MSG_WAITALL) == #reply - 1, "no whole reply")
    end
    END
  client: |
    exec sysbench {dir}/client.lua --rate={rate} --threads={connections} --time={seconds} \
      --histogram run
  read: sysbench
