from verbkern.cli import main

main()
