sample: main.o libtwice.a libwhere.so
	$(CXX) $(LDFLAGS) main.o -L. -ltwice -lwhere -Wl,-rpath,. -o $@

libtwice.a: twice.o
	$(AR) rcs $@ $^

where.o: override CFLAGS += -fPIC
libwhere.so: where.o
	$(CC) $(LDFLAGS) -shared $^ -o $@
