// An ESP32 reads a document a line from its serial port, and publishes each one's code over MQTT.
// Put likewire.c and likewire.h beside this sketch, and run: likewire model export --c -o likewire_model.h
// At the broker: likewire mqtt mqtt://BROKER --topic "codes/#=MODEL_ID"
#include <ArduinoMqttClient.h>
#include <WiFi.h>

#include "likewire.h"
#include "likewire_model.h"

WiFiClient network;
MqttClient mqtt(network);
likewire_table table;
likewire_encoder encoder;

bool publish(const likewire_code &code) {
  if (!mqtt.connected() && !mqtt.connect("broker.example", 1883)) return false;
  mqtt.beginMessage("codes/pier", (unsigned long)code.size, false, 1);
  mqtt.write(code.bytes, code.size);
  return mqtt.endMessage();
}

void setup() {
  Serial.begin(115200);
  WiFi.begin("NETWORK", "PASSWORD");
  if (likewire_open(&table, likewire_model, sizeof likewire_model) != LIKEWIRE_OK) Serial.println("bad table");
  likewire_begin(&encoder, &table);
}

void loop() {
  mqtt.poll();
  if (!Serial.available()) return;
  char next = (char)Serial.read();
  if (next != '\n') {
    likewire_write(&encoder, &next, 1);
    return;
  }
  likewire_code code;
  if (likewire_finish(&encoder, &code) == LIKEWIRE_OK) {
    while (!publish(code)) delay(1000);
    Serial.println("published");  // the sender waits for a line before its next document
  } else {
    Serial.println("refused");
  }
  likewire_begin(&encoder, &table);
}
