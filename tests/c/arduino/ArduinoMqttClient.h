// Declares what the example uses of this library.
#include <stddef.h>
#include <stdint.h>

struct MqttClient {
    MqttClient(struct WiFiClient &);
    uint8_t connected();
    int connect(const char *, uint16_t);
    int beginMessage(const char *, unsigned long, bool, uint8_t);
    size_t write(const uint8_t *, size_t);
    int endMessage();
    void poll();
};
