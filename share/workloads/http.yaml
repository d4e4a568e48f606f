summary: nginx serving one file, driven by ab
needs: {nginx: nginx-light, ab: apache2-utils}
params:
  keep-alive: {default: ["on", "off"], choices: ["on", "off"], help: on or off}
  connections: {default: 16, least: 1, most: 1000, help: of the client}
  size: {default: 1024, least: 1, most: 1073741824, help: "of the file, in bytes"}
  workers: {default: 1, least: 1, most: 1024, help: of nginx}
  requests: {default: 10000, least: 1000, help: in one trial}
setup: |
  cd {dir} && head -c {size} /dev/zero >file && cat >nginx.conf <<END
  daemon off;
  $([ "$(id -u)" != 0 ] || echo "user root;")
  worker_processes {workers};
  pid nginx.pid;
  error_log stderr;
  events { worker_connections 2048; }
  http {
    access_log off;
    sendfile on;
    keepalive_requests 1000000000;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server { listen 127.0.0.1:{port} backlog=2048; root .; }
  }
  END
server: PATH=$PATH:/usr/sbin exec nginx -p {dir}/ -c nginx.conf
client: |
  [ {keep-alive} = off ] || set -- -k
  exec ab -q "$@" -c {connections} -n {requests} http://127.0.0.1:{port}/file
metrics:
  rps: {higher: '^Requests per second: +([0-9.]+)'}
fails-if: '^(Failed requests|Non-2xx responses): +[1-9]'
unit: request
units: "{requests}"
throughput: rps
budget: 2m

counted:
  params: {requests: 1000, connections: 1}
  sized-by: requests

# ab waits for each reply before it sends again, and so hides a stall.
at-rate:
  needs: {sysbench: sysbench, curl: curl}
  params:
    rate: {least: 1, most: 1000000, help: "requests a second; latency counts from when each was due"}
    seconds: {default: 2, least: 1, most: 3600, help: "of one trial, with a rate"}
  prepare: |
    cat >{dir}/client.lua <<'END'
    local ffi = require "ffi"
    ffi.cdef [[
      void *curl_easy_init(void);
      int curl_easy_setopt(void *, int, ...);
      int curl_easy_perform(void *);
      void *fopen(const char *, const char *);
    ]]
    local curl = ffi.load("libcurl.so.4")
    local WRITEDATA, URL, PROXY, FAILONERROR, FORBID_REUSE, NOSIGNAL = 10001, 10002, 10004, 45, 75, 99
    local handle = curl.curl_easy_init()

    curl.curl_easy_setopt(handle, URL, "http://127.0.0.1:{port}/file")
    curl.curl_easy_setopt(handle, PROXY, "")
    curl.curl_easy_setopt(handle, WRITEDATA, ffi.C.fopen("/dev/null", "w"))
    curl.curl_easy_setopt(handle, FAILONERROR, 1LL)
    curl.curl_easy_setopt(handle, NOSIGNAL, 1LL)
    curl.curl_easy_setopt(handle, FORBID_REUSE, "{keep-alive}" == "off" and 1LL or 0LL)

    function event()
      assert(curl.curl_easy_perform(handle) == 0, "a request failed")
    end
    END
  client: |
    exec sysbench {dir}/client.lua --rate={rate} --threads={connections} --time={seconds} \
      --histogram run
  read: sysbench
