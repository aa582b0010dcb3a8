// Declares what the example uses of the ESP32's Arduino core, so that it can be compiled without it.
#include <stddef.h>
#include <stdint.h>

struct WiFiClient {};
extern struct WiFiClass { int begin(const char *, const char *); } WiFi;
extern struct HardwareSerial {
    void begin(unsigned long);
    int available();
    int read();
    size_t println(const char *);
} Serial;
void delay(uint32_t);
