// A key-value server whose workers queue up behind one lock. It prints nothing and never ends.
#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <thread>

namespace kv {

unsigned checksum(const std::string& bytes) {
  unsigned sum = 0;
  for (int round = 0; round < 300; round++)
    for (size_t i = 0, size = bytes.size(); i < size; i += 8) sum = sum * 31 + unsigned(i);
  return sum;
}

class Store {
 public:
  void put(const std::string& key, const std::string& value) {
    std::lock_guard<std::mutex> guard(mutex_);
    append_to_log(value);
    rows_[key] = value;
  }
  size_t get(const std::string& key) {
    std::lock_guard<std::mutex> guard(mutex_);
    return rows_[key].size();
  }
  void compact() {
    std::lock_guard<std::mutex> guard(mutex_);
    std::map<std::string, std::string> copy = rows_;
    rows_.swap(copy);
  }

 private:
  void append_to_log(const std::string& value) { log_ += checksum(value); }
  std::mutex mutex_;
  std::map<std::string, std::string> rows_;
  unsigned log_ = 0;
};

class Inbox {
 public:
  void post(int request) {
    std::lock_guard<std::mutex> guard(mutex_);
    if (requests_.size() < 64) requests_.push_back(request);
    arrived_.notify_one();
  }
  int take() {
    std::unique_lock<std::mutex> guard(mutex_);
    while (requests_.empty()) arrived_.wait(guard);
    int request = requests_.front();
    requests_.pop_front();
    return request;
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<int> requests_;
};

std::string decode(int request) {
  std::string body;
  for (int field = 0; field < 600; field++) body += std::to_string(request * field);
  return body;
}

void handle(Store& store, int request) {
  std::string key = "user:" + std::to_string(request % 3000), body = decode(request);
  if (request % 3 == 0)
    store.get(key);
  else
    store.put(key, body);
}

void serve(Store& store, Inbox& inbox, int number) {
  pthread_setname_np(pthread_self(), ("worker-" + std::to_string(number)).c_str());
  for (;;) handle(store, inbox.take());
}

void compact_now_and_then(Store& store) {
  pthread_setname_np(pthread_self(), "compactor");
  for (;; usleep(20000)) store.compact();
}

void accept_requests(Inbox& inbox) {
  for (int request = 0;; request++) {
    inbox.post(request % 100000);
    if (request % 8 == 0) usleep(1000);
  }
}

}  // namespace kv

int main() {
  kv::Store store;
  kv::Inbox inbox;
  for (int number = 0; number < 4; number++) std::thread([&, number] { kv::serve(store, inbox, number); }).detach();
  std::thread([&] { kv::compact_now_and_then(store); }).detach();
  kv::accept_requests(inbox);
}
