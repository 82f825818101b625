main: main.c blur.o
	$(CC) main.c blur.o -lm -fopenmp -o main

libblur.so: blur.o
	$(CC) -shared blur.o -lm -fopenmp -o libblur.so

blur.o: blur.c
	polylift build blur.c -o blur.o --header blur.h
